package dev.belay.rules;

import org.junit.jupiter.api.BeforeEach;

class PostgresUndoTest extends UndoTest {
    @BeforeEach
    void moveTheLedger() {
        OnPostgres.withACipher(kit);
    }
}
