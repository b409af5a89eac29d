package dev.belay.internal.tracing;

import dev.belay.internal.Hashes;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Hashes a fingerprint under a secret key before it is shown. A plain hash of a card number or an amount could be found
 * by trying them all.
 */
public final class ArgumentHashes {
    private static final int SHOWN_BYTES = 16;

    private final byte[] key;

    public ArgumentHashes(byte @Nullable [] key) {
        this.key = key == null ? randomKey() : key;
    }

    private static byte[] randomKey() {
        byte[] key = new byte[32];
        new SecureRandom().nextBytes(key);
        return key;
    }

    public String of(String fingerprint) {
        return HexFormat.of().formatHex(Hashes.keyed(key, fingerprint), 0, SHOWN_BYTES);
    }
}
