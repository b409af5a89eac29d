package dev.belay.internal.failure.client;

import dev.belay.internal.Foreign;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Tells whether other statements of the same call may have gone through before one was refused. With auto-commit on, they
 * stay. Many exceptions do not say that they come from a batch or a script, so this also reads their stacks.
 */
final class JdbcBatches {
    private static final int MOST_NEXT_EXCEPTIONS = 100;

    private static final Pattern BATCH = Pattern.compile(".*\\.execute(Large)?Batch");
    private static final Pattern SCRIPT = Pattern.compile(String.join(
            "|",
            "org\\.springframework\\.jdbc\\.datasource\\.init\\.ScriptUtils\\..*",
            "org\\.apache\\.ibatis\\.jdbc\\.ScriptRunner\\..*",
            "org\\.h2\\.tools\\.RunScript\\..*",
            "org\\.h2\\.command\\.CommandList\\..*"));

    /** SQLite's driver runs every statement in the text that it is given here, and only the first anywhere else. */
    private static final Pattern SQLITE_TEXT =
            Pattern.compile("org\\.sqlite\\.jdbc3\\.JDBC3Statement\\.execute(Large)?Update");

    private JdbcBatches() {}

    /** The SQL is given if a wrapper of the exception has kept it. */
    static boolean mayBePartlyDone(SQLException error, Optional<String> sql) {
        List<Throwable> related = related(error);
        if (wasThrownIn(SCRIPT, related) || (wasThrownIn(SQLITE_TEXT, related) && !isOneStatement(sql))) {
            return true;
        }
        List<BatchUpdateException> reports = related.stream()
                .filter(BatchUpdateException.class::isInstance)
                .map(BatchUpdateException.class::cast)
                .toList();
        if (!reports.isEmpty()) {
            return reports.stream().anyMatch(JdbcBatches::reportsChanges);
        }
        return wasThrownIn(BATCH, related) || error.getStackTrace().length == 0;
    }

    /** A library that rethrows keeps the driver's exception as the cause, or as the next exception. */
    private static List<Throwable> related(SQLException error) {
        return Stream.iterate(error, Objects::nonNull, SQLException::getNextException)
                .limit(MOST_NEXT_EXCEPTIONS)
                .flatMap(each -> Causes.all(each).stream())
                .toList();
    }

    private static boolean wasThrownIn(Pattern method, List<Throwable> errors) {
        return errors.stream()
                .flatMap(error -> Arrays.stream(error.getStackTrace()))
                .anyMatch(frame -> method.matcher(frame.getClassName() + "." + frame.getMethodName())
                        .matches());
    }

    private static boolean isOneStatement(Optional<String> sql) {
        return sql.filter(text -> text.strip().split(";").length == 1).isPresent();
    }

    private static boolean reportsChanges(BatchUpdateException batch) {
        // Spring sends a long list as several batches, and keeps the counts of the earlier ones apart.
        boolean followsOthers = new Foreign(batch)
                .call("getSuccessfulUpdateCounts")
                .as(int[][].class)
                .filter(earlier -> earlier.length > 0)
                .isPresent();
        return followsOthers
                || batch.getUpdateCounts() == null
                || Arrays.stream(batch.getUpdateCounts()).anyMatch(count -> count != Statement.EXECUTE_FAILED);
    }
}
