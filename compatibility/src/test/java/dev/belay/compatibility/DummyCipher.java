package dev.belay.compatibility;

import dev.belay.LedgerCipher;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The manual's cipher, with its random nonces, under a key of zeros that protects nothing. */
public final class DummyCipher implements LedgerCipher {
    private static final int NONCE = 12;
    private static final SecureRandom RANDOM = new SecureRandom();

    @Override
    public byte[] encrypt(byte[] plain, String operationId) throws GeneralSecurityException {
        byte[] nonce = new byte[NONCE];
        RANDOM.nextBytes(nonce);
        byte[] sealed = cipher(Cipher.ENCRYPT_MODE, nonce, operationId).doFinal(plain);
        return ByteBuffer.allocate(NONCE + sealed.length).put(nonce).put(sealed).array();
    }

    @Override
    public byte[] decrypt(byte[] stored, String operationId) throws GeneralSecurityException {
        return cipher(Cipher.DECRYPT_MODE, stored, operationId).doFinal(stored, NONCE, stored.length - NONCE);
    }

    private static Cipher cipher(int mode, byte[] nonce, String operationId) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, new SecretKeySpec(new byte[16], "AES"), new GCMParameterSpec(128, nonce, 0, NONCE));
        cipher.updateAAD(operationId.getBytes(StandardCharsets.UTF_8));
        return cipher;
    }
}
