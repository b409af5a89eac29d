package dev.belay.internal;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** The hash behind every stored identity. Its input layout is part of the ledger's format. */
public final class Hashes {
    private static final String HMAC = "HmacSHA256";

    private Hashes() {}

    /** SHA-256 in hex, over parts that cannot run into one another. A null part differs from an empty one. */
    public static String of(@Nullable String... parts) {
        return HexFormat.of().formatHex(digest(parts));
    }

    /** The first 128 bits of the same hash, in 22 characters of Base64, for one that many rows and indexes repeat. */
    public static String brief(@Nullable String... parts) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(Arrays.copyOf(digest(parts), 16));
    }

    /** HMAC-SHA256, for a hash whose input must not be guessed by someone who lacks the key. */
    public static byte[] keyed(byte[] key, String text) {
        try {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(new SecretKeySpec(key, HMAC));
            return mac.doFinal(text.getBytes(StandardCharsets.UTF_8));
        } catch (GeneralSecurityException e) {
            throw new AssertionError("Every JVM has " + HMAC, e);
        }
    }

    private static byte[] digest(@Nullable String... parts) {
        MessageDigest digest = sha256();
        for (String part : parts) {
            // Raw chars, because a charset would turn every unpaired surrogate into the same byte.
            ByteBuffer bytes = ByteBuffer.allocate(4 + (part == null ? 0 : 2 * part.length()));
            bytes.putInt(part == null ? -1 : part.length());
            if (part != null) {
                bytes.asCharBuffer().put(part);
            }
            digest.update(bytes.array());
        }
        return digest.digest();
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256", e);
        }
    }
}
