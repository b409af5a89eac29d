package dev.belay.transaction;

import org.junit.jupiter.api.Test;

class H2TransactionTest extends TransactionContract {
    H2TransactionTest() {
        super("H2");
    }

    @Test
    void theLoserOfADeadlockIsRetried() {
        assertThatTheLoserOfADeadlockIsRetried();
    }
}
