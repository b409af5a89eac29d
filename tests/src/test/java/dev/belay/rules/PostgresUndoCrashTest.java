package dev.belay.rules;

import org.junit.jupiter.api.BeforeEach;

class PostgresUndoCrashTest extends UndoCrashTest {
    @BeforeEach
    void moveTheLedger() {
        OnPostgres.withACipher(kit);
    }
}
