package dev.belay.transaction;

import org.junit.jupiter.api.Test;

class PostgresTransactionTest extends TransactionContract {
    PostgresTransactionTest() {
        super("PostgreSQL");
    }

    @Test
    void theLoserOfADeadlockIsRetried() {
        assertThatTheLoserOfADeadlockIsRetried();
    }
}
