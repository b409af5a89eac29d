package dev.belay.rules;

import org.junit.jupiter.api.BeforeEach;

class PostgresAcceptedTest extends AcceptedTest {
    @BeforeEach
    void moveTheLedger() {
        OnPostgres.withACipher(kit);
    }
}
