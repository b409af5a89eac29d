package dev.belay.testkit;

import dev.belay.Attempt;
import dev.belay.Pending;
import dev.belay.Reconciliation;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.SideEffect;
import dev.belay.annotations.Subject;
import dev.belay.annotations.Undoes;
import dev.langchain4j.agent.tool.Tool;
import jakarta.validation.constraints.NotBlank;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** One tool of each kind, some of them wrongly declared. Each change is a key in {@link #books}. */
class DeclaredTools {
    final List<String> books = new CopyOnWriteArrayList<>();
    private final AtomicInteger references = new AtomicInteger();

    @Tool("A read")
    @ReadOnly
    @NotBlank
    String price(String item) {
        return "12.50";
    }

    @Tool("A write with a key")
    @SideEffect(singleChange = true, approval = true)
    @Idempotent
    String keyed(String item, Attempt attempt) {
        return books.contains(attempt.idempotencyKey()) ? "sold" : sell(attempt);
    }

    @Tool("A write with a reconciler")
    @SideEffect(singleChange = true)
    @NotBlank
    String reconciled(String item, Attempt attempt) {
        return sell(attempt);
    }

    @Reconciles("reconciled")
    Reconciliation<String> find(Attempt attempt) {
        return books.contains(attempt.idempotencyKey()) ? Reconciliation.applied("sold") : Reconciliation.notSeenYet();
    }

    @Tool("A write with neither")
    @SideEffect(singleChange = true)
    CompletableFuture<String> bare(String item, Attempt attempt) {
        return CompletableFuture.supplyAsync(() -> sell(attempt));
    }

    @Tool("Asks the user first, and refuses what is not on sale")
    @SideEffect(singleChange = true, confirm = true, rejectOn = NoSuchElementException.class, label = "Buy {item}")
    String confirmed(@Subject String item, Attempt attempt) {
        if (!item.equals("tea")) {
            throw new NoSuchElementException("Only tea is on sale");
        }
        return sell(attempt);
    }

    @Tool("Sells one more each time")
    @SideEffect(singleChange = true, repeatable = true)
    String repeatable(String item, Attempt attempt) {
        return sell(attempt);
    }

    @Reconciles(value = "repeatable", finalAfter = "2m")
    Reconciliation<String> findTheLatest(Attempt attempt) {
        return find(attempt);
    }

    @Tool("Promises that a request lands at once or never")
    @SideEffect(singleChange = true)
    String prompt(String item, Attempt attempt) {
        return sell(attempt);
    }

    @Reconciles(value = "prompt", finalAfter = "1s")
    Reconciliation<String> findAtOnce(Attempt attempt) {
        return find(attempt);
    }

    @Tool("Refuses after its change")
    @SideEffect(rejectOn = NoSuchElementException.class)
    void tardy(String item, Attempt attempt) {
        sell(attempt);
        throw new NoSuchElementException("Sold out");
    }

    @Tool("Claims a key that nobody honours")
    @Idempotent
    String boastful(String item, Attempt attempt) {
        return sell(attempt);
    }

    @Reconciles("boastful")
    Reconciliation<String> lookInTheWrongPlace(String item) {
        return books.contains(item) ? Reconciliation.applied("sold") : Reconciliation.notSeenYet();
    }

    @Tool("Takes an empty search for proof")
    @SideEffect
    String hasty(String item, Attempt attempt) {
        return sell(attempt);
    }

    @Reconciles("hasty")
    Reconciliation<String> giveUpAtOnce(Attempt attempt) {
        return books.contains(attempt.idempotencyKey())
                ? Reconciliation.applied("sold")
                : Reconciliation.neverApplied();
    }

    @Tool("Can be repeated harmlessly")
    @Idempotent(natural = true)
    void stock(String item) {
        if (!books.contains(item)) {
            books.add(item);
        }
    }

    @Tool("Claims to be harmless, and adds up")
    @Idempotent(natural = true)
    void pile(String item) {
        books.add(item);
    }

    @Tool("Always throws")
    @SideEffect
    void broken(String item) {
        throw new IllegalStateException("The till is jammed");
    }

    @Undoes("keyed")
    @Idempotent
    void takeBack(String item, Attempt attempt) {
        keyed(item, attempt);
    }

    @Undoes("reconciled")
    @Idempotent
    void takeBackEachTime(Attempt attempt) {
        sell(attempt);
    }

    @Tool("Finishes later, under a key")
    @SideEffect(singleChange = true)
    @Idempotent
    Pending<String> ordered(String item, Attempt attempt) {
        keyed(item, attempt);
        return Pending.of(attempt.idempotencyKey(), Duration.ofDays(1));
    }

    @Tool("Finishes later, and has a reconciler")
    @SideEffect(singleChange = true)
    Pending<String> watched(String item, Attempt attempt) {
        sell(attempt);
        return Pending.of(attempt.idempotencyKey(), Duration.ofDays(1));
    }

    @Reconciles("watched")
    Reconciliation<String> notFinishedYet() {
        return Reconciliation.notSeenYet();
    }

    @Tool("Makes up a new reference each time")
    @Idempotent
    Pending<String> forgetful(String item, Attempt attempt) {
        keyed(item, attempt);
        return Pending.of("r-" + references.incrementAndGet(), Duration.ofDays(1));
    }

    private String sell(Attempt attempt) {
        books.add(attempt.idempotencyKey());
        return "sold";
    }
}
