package dev.belay.benchmarks.gauntlet;

import java.util.HashSet;
import java.util.Set;

/** The service's books for one write that the user intended: the truth that every contender is held to. */
final class Account {
    /** A write has two parts, such as a booking and its charge. Only a partial batch parts them. */
    private record Commit(int request, String reference, boolean whole) {}

    final String result;
    private final boolean honoursKeys;
    private final Set<Commit> commits = new HashSet<>();
    private int effects;
    private int requests;
    private int onTheWay;

    Account(String result, boolean honoursKeys) {
        this.result = result;
        this.honoursKeys = honoursKeys;
    }

    /** Returns the number of this request, from 1. */
    int arrive() {
        return ++requests;
    }

    void commit(int request, String reference, boolean whole) {
        if (honoursKeys && has(reference)) {
            // A repeat of a key changes nothing, except to finish what was left half done.
            if (whole && !hasWhole(reference)) {
                commits.removeIf(commit -> commit.reference().equals(reference));
                commits.add(new Commit(request, reference, true));
            }
        } else {
            effects++;
            commits.add(new Commit(request, reference, whole));
        }
    }

    /** Takes in a request that will commit when the returned action is run. */
    Runnable delay(int request, String reference) {
        onTheWay++;
        return () -> {
            onTheWay--;
            commit(request, reference, true);
        };
    }

    boolean hasOneOnTheWay() {
        return onTheWay > 0;
    }

    boolean has(String reference) {
        return commits.stream().anyMatch(commit -> commit.reference().equals(reference));
    }

    boolean hasWhole(String reference) {
        return commits.stream().anyMatch(commit -> commit.reference().equals(reference) && commit.whole());
    }

    boolean isDoneOnce() {
        return effects == 1 && isDone();
    }

    boolean isDuplicated() {
        return effects > 1;
    }

    /** Whether two of the client's own requests took effect, and not one request twice. */
    boolean isDuplicatedByTheClient() {
        return commits.size() > 1;
    }

    boolean contradicts(Claim claim) {
        return switch (claim) {
            case DONE -> !isDone();
            case FAILED -> effects + onTheWay > 0;
            case UNCONFIRMED -> false;
        };
    }

    private boolean isDone() {
        return commits.stream().anyMatch(Commit::whole);
    }
}
