package dev.belay.internal.ledger.sql;

import dev.belay.LedgerException;
import dev.belay.LedgerOptions;
import java.sql.SQLException;
import java.util.List;

/**
 * Brings a ledger to this release's format.
 *
 * @param place the ledger, as the subject of an error message
 * @param scripts one for each format, from format 1
 */
public record Migrations(String place, List<String> scripts, LedgerOptions options) {
    /** The format of a database that has no ledger yet. */
    public static final int NONE = 0;

    /** The format that this release writes. */
    public static final int FORMAT = 2;

    /** Reads the format of a ledger whose tables exist. */
    public int storedFormat(Transaction transaction) throws SQLException {
        return transaction.query(Sql.of("SELECT format FROM {schema}.belay_ledger WHERE id = 1"), Row::count).stream()
                .findFirst()
                .orElseThrow(() -> refusal("is damaged: it has no format version. Restore it from a backup."));
    }

    /** Whether scripts must run on a ledger of this format. Throws if it is newer, or if they may not. */
    public boolean areDue(int format) {
        int current = scripts.size();
        if (format > current) {
            throw refusal("is of format " + format + ", from a newer release of Belay; this one reads up to format "
                    + current + ". Upgrade Belay.");
        }
        if (format == NONE && !options.creates()) {
            throw refusal("does not exist. Check its name; a ledger is created when its application first starts.");
        }
        if (format < current && !options.migrates()) {
            throw refusal((format == NONE ? "does not exist" : "is of format " + format) + ", and migrations are off."
                    + " Apply the migrations that LedgerOptions prints, up to format " + current + ".");
        }
        return format < current;
    }

    /** Runs whatever is due. The transaction must keep other workers out, and have read the format since it did. */
    public int upgrade(Transaction transaction, int format) throws SQLException {
        if (areDue(format)) {
            for (String script : scripts.subList(format, scripts.size())) {
                transaction.script(script);
            }
        }
        return scripts.size();
    }

    public LedgerException refusal(String reason) {
        return new LedgerException(place + " " + reason, null);
    }
}
