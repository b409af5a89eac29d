package dev.belay.simulation;

import dev.belay.Attempt;
import dev.belay.Reconciliation;
import java.net.SocketTimeoutException;
import java.util.concurrent.CompletableFuture;

/** How the simulated tools reach the bank. */
interface Wire {
    CompletableFuture<String> send(String tool, int action, int amount, Attempt attempt, boolean sendsKey);

    default CompletableFuture<String> send(String tool, int action, Attempt attempt, boolean sendsKey) {
        return send(tool, action, 1, attempt, sendsKey);
    }

    Reconciliation<String> lookUp(Attempt attempt) throws SocketTimeoutException;

    /** A look-up that cannot tell a lost request from a slow one, and so never says "never". */
    Reconciliation<String> search(Attempt attempt) throws SocketTimeoutException;
}
