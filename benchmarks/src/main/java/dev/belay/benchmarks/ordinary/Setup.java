package dev.belay.benchmarks.ordinary;

/** A row of the table: how the airline's tools are connected to the assistant. */
enum Setup {
    PLAIN("LangChain4j"),
    UNDECLARED("Belay, refusals undeclared"),
    REJECT_ON("Belay, with `rejectOn`"),
    SUBJECTS("Belay, with `rejectOn` and subjects");

    final String label;

    Setup(String label) {
        this.label = label;
    }
}
