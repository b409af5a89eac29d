package dev.belay.ledger;

class PostgresCapTest extends CapContract {
    PostgresCapTest() {
        super(Workers.Database.POSTGRES);
    }
}
