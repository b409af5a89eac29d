package dev.belay.internal.encryption;

import dev.belay.LedgerException;
import dev.belay.internal.Hashes;
import dev.belay.internal.ledger.StoredHashes;
import dev.belay.spi.ExceptionLog;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The random key under which a ledger with a cipher stores its hashes. The ledger holds it sealed, so the cipher's own
 * keys can rotate while it stays the same. Thread-safe.
 */
public final class HashKey {
    private static final Logger LOG = LoggerFactory.getLogger(HashKey.class);

    /** Passed to the cipher in place of an operation's id, since a cipher may expect a UUID. */
    public static final String NO_OPERATION = "00000000-0000-0000-0000-000000000000";

    private final StoredHashes stored;
    private final StoredValues values;
    private final String hex;
    private final byte[] key;

    private HashKey(StoredHashes stored, StoredValues values, String hex) {
        this.stored = stored;
        this.values = values;
        this.hex = hex;
        key = HexFormat.of().parseHex(hex);
    }

    /** Returns once every stored hash is keyed; null if neither the ledger nor this process has a cipher. */
    public static @Nullable HashKey open(StoredHashes stored, StoredValues values) {
        StoredHashes.Keying keying = stored.keying();
        boolean isNew = keying.sealedKey() == null;
        if (!values.hasCipher()) {
            if (isNew) {
                return null;
            }
            throw new LedgerException(
                    "The ledger is used with a cipher, and without it this process could not recognise earlier calls."
                            + " Give its builder the same cipher(...). Only a process with no side effects needs none.",
                    null);
        }
        if (isNew) {
            byte[] random = new byte[32];
            new SecureRandom().nextBytes(random);
            stored.offerKey(sealed(HexFormat.of().formatHex(random), values));
            keying = stored.keying();
        }
        String hex = values.open(keying.sealedKey(), NO_OPERATION);
        // A cipher that does not authenticate gives noise for a wrong key.
        if (hex == null || !hex.matches("[0-9a-f]{64}")) {
            throw new LedgerException(
                    "The cipher cannot decrypt the ledger's key, so this process could not recognise earlier calls. Use"
                            + " the cipher that the other workers have, and keep its old keys readable. Enable DEBUG on"
                            + " dev.belay.exceptions for details.",
                    null);
        }
        HashKey key = new HashKey(stored, values, hex);
        if (!keying.allKeyed()) {
            stored.keyAll(key::apply, values::sealIfPlain);
        }
        if (!isNew) {
            key.reseal();
        }
        return key;
    }

    /** A key that could not be read back would lock every worker out for good. */
    private static String sealed(String hex, StoredValues values) {
        String sealed = values.seal(hex, NO_OPERATION);
        if (!hex.equals(values.open(sealed, NO_OPERATION))) {
            throw new LedgerException("The cipher cannot decrypt what it has just encrypted. Check its keys.", null);
        }
        return sealed;
    }

    /** Seals it under the cipher's current key. If that fails, the older seal serves until the next time. */
    public void reseal() {
        try {
            String before = stored.keying().sealedKey();
            // Another worker may have sealed it under a newer key than this one's cipher has.
            if (hex.equals(values.open(before, NO_OPERATION))) {
                stored.resealKey(Objects.requireNonNull(before), sealed(hex, values));
            }
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "The ledger's key was not sealed anew, so keep the cipher's old keys", e);
        }
    }

    /** Takes a plain hash, so that a stored one can be keyed without its arguments. */
    public String apply(String hash) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(Hashes.keyed(key, hash));
    }
}
