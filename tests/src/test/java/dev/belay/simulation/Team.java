package dev.belay.simulation;

import dev.belay.Approver;
import dev.belay.Effect;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.Operations;
import dev.belay.Outcome;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The approver, which is sometimes down, and the people behind it. They approve, edit, decline, open declined requests again and
 * renew grants, often from a list that is out of date. One of them approves twice, and the customer tries to approve too.
 */
final class Team {
    private static final List<String> NAMES = List.of("ops-1", "ops-2", "ops-1", "ops-2", "OPS-1 ");

    /** A refund of more than this needs two people. */
    final int limitForOne;

    private final World world;
    private final Agreements agreements;
    private final boolean hasEagerRule;

    private final Set<String> declined = new HashSet<>();
    private final List<Operation> seenEarlier = new ArrayList<>();

    private int edits;

    Team(World world, Agreements agreements, boolean hasEagerRule) {
        this.world = world;
        this.agreements = agreements;
        this.hasEagerRule = hasEagerRule;
        limitForOne = hasEagerRule ? 1000 : world.oneOf(List.of(0, 50, 1000, 1000));
    }

    int peopleFor(Refund refund) {
        return refund.amount() > limitForOne ? 2 : 1;
    }

    Approver.Answer review(Approver.Request request, Worker worker) {
        worker.requireAlive();
        Operation operation = request.operation();
        if (world.misbehaves(5)) {
            world.trace("  the approver is down");
            throw new IllegalStateException("The approver is down");
        }
        world.owners.add(operation.id() + OperationState.AWAITING_APPROVAL);
        world.maybeInterleave(worker);
        int people = peopleFor(Refund.shownBy(operation));
        if (people > 1) {
            return Approver.Answer.leaveToPeople(people);
        }
        if (world.misbehaves(hasEagerRule ? 1 : 5)) {
            world.trace("  a rule approves");
            agreements.approve(Agreements.RULE, operation.id(), Refund.shownBy(operation));
            return Approver.Answer.approve(Agreements.RULE);
        }
        return Approver.Answer.leaveToAPerson();
    }

    void act(Worker worker) {
        List<Operation> all = world.operations();
        List<Operation> listed = all.stream()
                .filter(operation -> !operation.state().isSettled() || declined.contains(operation.id()))
                .filter(operation -> !operation.awaitsConfirmation() || world.random.nextInt(6) == 0)
                .toList();
        if (listed.isEmpty()) {
            return;
        }
        Operation operation = world.oneOf(seenEarlier.isEmpty() || world.random.nextInt(6) > 0 ? listed : seenEarlier);
        seenEarlier.addAll(listed);
        if (operation.state() == OperationState.AWAITING_APPROVAL) {
            decide(worker, operation);
        } else if (operation.state() == OperationState.FAILED) {
            reopen(worker, operation, all);
        } else if (listed.contains(operation)) {
            followUp(worker, operation);
        }
    }

    private void decide(Worker worker, Operation request) {
        Operations operations = worker.belay.operations();
        String id = request.id();
        switch (world.random.nextInt(8)) {
            case 0, 1 -> edit(worker, request);
            case 2 -> {
                Outcome outcome = check(
                        worker,
                        "decline",
                        request,
                        () -> world.random.nextBoolean()
                                ? operations.decline(id, "ops-1")
                                : operations.reject(id, "ops-1", "Send a photo first"));
                if (outcome.status() == Outcome.Status.FAILED) {
                    agreements.decline(id);
                    declined.add(id);
                }
            }
            default -> {
                for (int clicks = 1 + world.random.nextInt(peopleFor(Refund.shownBy(request))); clicks > 0; clicks--) {
                    approve(worker, request);
                }
            }
        }
    }

    private void approve(Worker worker, Operation request) {
        boolean byTheCustomer = peopleFor(Refund.shownBy(request)) > 1 && world.random.nextInt(8) == 0;
        String name = byTheCustomer ? request.caller().principal().orElseThrow() : world.oneOf(NAMES);
        if (!byTheCustomer) {
            agreements.approve(name, request.id(), Refund.shownBy(request));
        }
        check(
                worker,
                name + " approves",
                request,
                () -> worker.belay.operations().approve(request.id(), name));
    }

    private void edit(Worker worker, Operation request) {
        String name = world.oneOf(NAMES);
        // Odd, and never the same twice, so that the amount identifies the edit.
        int amount = world.oneOf(List.of(1, 51)) + 2 * edits++;
        Refund edited = new Refund(Refund.shownBy(request).order(), amount);
        agreements.edit(name, edited);
        Outcome outcome = check(
                worker,
                name + " edits to " + edited.amount(),
                request,
                () -> worker.belay.operations().approve(request.id(), name, edited.arguments()));
        if (outcome.operationId().filter(id -> !id.equals(request.id())).isPresent()) {
            agreements.end(request.id());
        }
    }

    /** Approving two requests for one order runs both, as documented, so they look for another first. */
    private void reopen(Worker worker, Operation request, List<Operation> all) {
        Refund refund = Refund.shownBy(request);
        if (world.isNested()
                || !declined.contains(request.id())
                || all.stream()
                        .anyMatch(other -> Refund.shownBy(other).order() == refund.order()
                                && !other.state().isSettled())) {
            return;
        }
        declined.remove(request.id());
        agreements.reopen(request.id(), refund);
        world.owners.remove(request.id() + OperationState.AWAITING_APPROVAL);
        check(worker, "reopen", request, () -> worker.belay.operations().retry(request.id(), "ops-2"));
    }

    /** For one that is deferred, running or in doubt. Approving it again renews its grant. */
    private void followUp(Worker worker, Operation operation) {
        Operations operations = worker.belay.operations();
        String id = operation.id();
        int choice = world.random.nextInt(4);
        if (choice < 2 && operation.state().isInDoubt()) {
            approve(worker, operation);
        } else if (choice == 2 && world.bank.hasApplied(id)) {
            check(
                    worker,
                    "resolve",
                    operation,
                    () -> operations.resolve(id, Effect.APPLIED, "ops-1", "on the statement"));
        } else {
            check(worker, "retry", operation, () -> operations.retry(id, "ops-1"));
        }
    }

    private Outcome check(Worker worker, String what, Operation operation, Supplier<Outcome> action) {
        Refund refund = Refund.shownBy(operation);
        Outcome outcome = world.check("team: " + what + " " + operation.id() + " " + refund, worker, action);
        world.checkIndependence(refund.order(), outcome, false);
        return outcome;
    }
}
