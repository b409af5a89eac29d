package dev.belay;

import java.security.GeneralSecurityException;

/**
 * Encrypts the arguments, results and rejection texts that the ledger stores. Keep old keys readable for as long as
 * their operations are kept. It is called from many threads.
 *
 * <p>It also seals the random key under which the ledger hashes calls, so that the ledger alone confirms no guess at an
 * argument. From then on, every process with side effects needs a cipher that can read that key. Workers seal it anew
 * as they start and once a day, so it follows a rotation.
 */
public interface LedgerCipher {
    /**
     * Encrypts one value.
     *
     * @param operationId pass it as associated data, so that a value cannot be moved to another operation; the
     *     nil UUID for the ledger's own key
     */
    byte[] encrypt(byte[] plain, String operationId) throws GeneralSecurityException;

    /** Undoes {@link #encrypt}. */
    byte[] decrypt(byte[] sealed, String operationId) throws GeneralSecurityException;
}
