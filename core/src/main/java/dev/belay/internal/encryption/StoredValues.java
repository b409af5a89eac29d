package dev.belay.internal.encryption;

import dev.belay.LedgerCipher;
import dev.belay.LedgerException;
import dev.belay.spi.ExceptionLog;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Seals stored values with the application's cipher. Each value says how it is stored, so a cipher can be added later. */
public final class StoredValues {
    private static final Logger LOG = LoggerFactory.getLogger(StoredValues.class);
    private static final String PLAIN = "plain:";
    private static final String SEALED = "sealed:";

    private final @Nullable LedgerCipher cipher;

    public StoredValues(@Nullable LedgerCipher cipher) {
        this.cipher = cipher;
    }

    boolean hasCipher() {
        return cipher != null;
    }

    /** Encrypts a value that was stored as plain text; null if it is encrypted already. */
    @Nullable
    String sealIfPlain(String stored, String operationId) {
        String plain = stored.startsWith(SEALED) ? null : open(stored, operationId);
        return plain == null ? null : seal(plain, operationId);
    }

    public String seal(String value, String operationId) {
        if (cipher == null) {
            // JSON never starts with either marker; only a rejection's text could.
            return value.startsWith(SEALED) || value.startsWith(PLAIN) ? PLAIN + value : value;
        }
        try {
            return SEALED
                    + Base64.getEncoder()
                            .encodeToString(cipher.encrypt(value.getBytes(StandardCharsets.UTF_8), operationId));
        } catch (Throwable e) {
            throw new LedgerException("The cipher could not encrypt a value of operation " + operationId, e);
        }
    }

    /**
     * Encrypts a result or a message, or returns null if the cipher fails, so that the attempt's effect can still be
     * recorded.
     */
    @Nullable
    public String sealOrDrop(@Nullable String value, String operationId) {
        try {
            return value == null ? null : seal(value, operationId);
        } catch (LedgerException e) {
            ExceptionLog.warn(
                    LOG, "A result of operation " + operationId + " could not be encrypted, and is not stored", e);
            return null;
        }
    }

    /** Null if there is no value, or this process cannot decrypt it. */
    @Nullable
    public String open(@Nullable String stored, String operationId) {
        if (stored == null || !stored.startsWith(SEALED)) {
            return stored != null && stored.startsWith(PLAIN) ? stored.substring(PLAIN.length()) : stored;
        }
        if (cipher == null) {
            return null;
        }
        try {
            byte[] sealed = Base64.getDecoder().decode(stored.substring(SEALED.length()));
            return new String(cipher.decrypt(sealed, operationId), StandardCharsets.UTF_8);
        } catch (Throwable e) {
            ExceptionLog.warn(LOG, "A value of operation " + operationId + " could not be decrypted", e);
            return null;
        }
    }
}
