package dev.belay;

import java.security.GeneralSecurityException;

/**
 * Encrypts the arguments, results and rejection texts that the ledger stores. Keep old keys readable for as long as
 * their operations are kept. It is called from many threads.
 *
 * <p>It also seals the random key under which the ledger hashes calls, so that the ledger alone confirms no guess at an
 * argument. From then on, every process with side effects needs a cipher that can read that key. Workers seal it anew
 * as they start and once a day, so it follows a rotation.
 *
 * <p>The first worker that starts with a cipher replaces every stored hash with an HMAC-SHA-256 under that key, and
 * encrypts the sensitive arguments of open operations, 200 operations to a transaction. Other values that were stored
 * before stay readable. No worker with the cipher finishes starting until that is done, and after a crash the next one
 * goes on.
 *
 * <p>A worker that is still running without the cipher records its attempts under way, refuses new calls, and logs the
 * fix. A process with no side effects, such as the command line, needs no cipher and adds no key.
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
