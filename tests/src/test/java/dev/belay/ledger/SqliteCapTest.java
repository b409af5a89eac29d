package dev.belay.ledger;

class SqliteCapTest extends CapContract {
    SqliteCapTest() {
        super(Workers.Database.SQLITE);
    }
}
