package dev.belay.transaction;

import org.junit.jupiter.api.Test;

class MariaDbTransactionTest extends TransactionContract {
    MariaDbTransactionTest() {
        super("MariaDB");
    }

    @Test
    void theLoserOfADeadlockIsRetried() {
        assertThatTheLoserOfADeadlockIsRetried();
    }
}
