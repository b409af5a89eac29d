package dev.belay.transaction;

class SqliteTransactionTest extends TransactionContract {
    SqliteTransactionTest() {
        super("SQLite");
    }
}
