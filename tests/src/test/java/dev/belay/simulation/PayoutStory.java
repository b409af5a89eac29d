package dev.belay.simulation;

import dev.belay.Attempt;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Cap;
import dev.belay.DeadLetter;
import dev.belay.Effect;
import dev.belay.LedgerException;
import dev.belay.OperationState;
import dev.belay.Operations;
import dev.belay.Pending;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * Two payouts, which the bank accepts and later pays or gives up. Its webhooks come twice, before the tool has returned, after
 * the operation has gone to review, or never, and at either worker. A payout's number is its place among those accepted.
 * With twists, an operator writes off what the bank has given up, and the bank pays some of it after all.
 */
final class PayoutStory implements Story, Agent.Errands {
    private final World world;
    private final String tool;
    private final boolean cappedAtOne;
    private final Agent agent;
    private final Operator operator;
    private final Map<Integer, Boolean> paid = new HashMap<>();
    private final Set<Integer> returned = new HashSet<>();
    private final Set<Integer> acknowledged = new HashSet<>();
    private final Set<Integer> reportedAsFailed = new HashSet<>();
    private final Set<Integer> paidAfterAll = new TreeSet<>();

    PayoutStory(World world) {
        this.world = world;
        cappedAtOne = world.hasTwists && world.random.nextInt(3) == 0;
        agent = new Agent(world, this);
        operator = new Operator(world, List.of(), id -> {});
        tool = world.planted == PlantedFault.ACCEPTED_TAKEN_AS_DONE
                ? "payOutAndReturn"
                : world.hasTwists && world.random.nextBoolean()
                        ? "payOutOnce"
                        : world.oneOf(List.of("payOut", "payOutWithKey", "payOutAndLookUp"));
    }

    @Override
    public List<Caller> callers() {
        return List.of(world.caller, world.otherConversation);
    }

    @Override
    public void configure(Belay.Builder builder, Worker worker) {
        builder.tools(new SimulatedPayouts(worker, attempt -> acceptance(worker, attempt)));
        if (cappedAtOne) {
            builder.cap(tool, Cap.count(1, Duration.ofDays(1)).perTenant());
        }
    }

    private Pending<String> acceptance(Worker worker, Attempt attempt) {
        int payout = lastPayoutOf(attempt.idempotencyKey());
        if (world.misbehaves(4)) {
            report(payout, worker);
        }
        worker.requireAlive();
        returned.add(payout);
        return Pending.of(reference(payout), Duration.ofMinutes(10));
    }

    private int lastPayoutOf(String id) {
        return world.bank.accepted().stream()
                .map(Bank.Request::operationId)
                .toList()
                .lastIndexOf(id);
    }

    private String idOf(int payout) {
        return world.bank.accepted().get(payout).operationId();
    }

    private String reference(int payout) {
        return world.caller.conversationId() + "/" + payout;
    }

    @Override
    public List<Integer> actionsOfNextTurn() {
        return world.oneOf(List.of(List.of(0), List.of(0, 1)));
    }

    @Override
    public List<String> toolsFor(int action) {
        return List.of(tool);
    }

    /** An accepted operation holds back only the calls that could repeat it, so the model keeps to its tool. */
    @Override
    public String unrelatedTool() {
        return tool;
    }

    @Override
    public String arguments(int action, int wording) {
        return "{\"payee\":\"P-" + (action + 1) + "\",\"action\":" + action + ",\"wording\":" + wording + "}";
    }

    @Override
    public void takeTurn(Worker worker, boolean besideAnother) {
        agent.takeTurn(worker, besideAnother);
    }

    @Override
    public void operate(Worker worker) {
        if (world.bank.accepted().isEmpty() || world.random.nextInt(4) == 0) {
            operator.act(worker);
            return;
        }
        int payout = world.random.nextInt(world.bank.accepted().size());
        // A call that is under way when the bank changes its mind cannot be held back, so none is.
        if (world.hasTwists
                && !world.isNested()
                && lastPayoutOf(idOf(payout)) == payout
                && isRecordedAsAccepted(idOf(payout))) {
            maybeContradict(payout, worker);
        }
        report(payout, worker);
    }

    private void maybeContradict(int payout, Worker worker) {
        String id = idOf(payout);
        Operations operations = worker.belay.operations();
        if (!paid.containsKey(payout) && world.random.nextBoolean()) {
            finish(payout, false);
            world.check(
                    "operator: write off", worker, () -> operations.resolve(id, Effect.NOT_APPLIED, "ops", "given up"));
        }
        if (world.ledger.get(id).orElseThrow().state() == OperationState.FAILED
                && world.random.nextInt(4) > 0
                && !paidAfterAll.contains(payout)) {
            // A purge must leave what is needed to recognise the call again.
            operations.purge();
            paidAfterAll.add(payout);
            paid.put(payout, true);
            world.bank.payAfterAll(world.bank.accepted().get(payout));
        }
    }

    private void finish(int payout, boolean pays) {
        paid.put(payout, pays);
        world.bank.finish(world.bank.accepted().get(payout), pays);
    }

    @Override
    public void interrupt(Supplier<Worker> idle) {
        operate(idle.get());
    }

    /** The bank finishes the payout, if it has yet to, and sends its webhook. */
    private void report(int payout, Worker worker) {
        if (!paid.containsKey(payout)) {
            finish(payout, world.random.nextInt(3) > 0);
        }
        if (world.misbehaves(6)) {
            world.trace("the webhook is lost");
            return;
        }
        if (!paid.get(payout)) {
            reportedAsFailed.add(payout);
        }
        Operations operations = worker.belay.operations();
        try {
            world.check(
                    "webhook for payout " + payout,
                    worker,
                    () -> paid.get(payout)
                            ? operations.complete(tool, reference(payout), "paid")
                            : operations.fail(tool, reference(payout), "No such account"));
            acknowledged.add(payout);
            // The other worker's call may have been planned before this news, and then counts as the earlier.
            if (!world.isNested()) {
                world.bank.announced(world.bank.accepted().get(payout));
            }
        } catch (LedgerException e) {
            world.trace("the webhook is not acknowledged");
        }
    }

    /** Only a key lets a request be sent again, and only while the ledger does not know that it was accepted. */
    @Override
    public void checkDispatch(Bank.Request request, int attempt) {
        boolean replaysADoubt = world.ledger
                        .get(request.operationId())
                        .orElseThrow()
                        .attempts()
                        .inDoubt()
                        .size()
                > 1;
        boolean repeats = world.bank.accepted().stream()
                // A second payout that was sent while the first counted as failed must still have its doubt settled.
                .filter(earlier -> !replaysADoubt || !paidAfterAll.contains(lastPayoutOf(earlier.operationId())))
                .anyMatch(earlier -> earlier.action() == request.action()
                        && world.bank.stands(earlier.operationId())
                        && !request.operationId().equals(earlier.key()));
        if (repeats || isRecordedAsAccepted(request.operationId())) {
            world.violation("an accepted request was sent again: " + request);
        }
        if (cappedAtOne
                && attempt == 1
                && world.bank.touched().stream().anyMatch(id -> !id.equals(request.operationId()))) {
            world.violation("a cap was passed by " + request);
        }
    }

    private boolean isRecordedAsAccepted(String id) {
        return world.ledger.get(id).orElseThrow().attempts().acceptedUntil() != null;
    }

    @Override
    public void checkTheEnd(Worker worker) {
        for (int payout = 0; payout < world.bank.accepted().size(); payout++) {
            if (!paid.containsKey(payout) || paidAfterAll.contains(payout)) {
                report(payout, worker);
            }
        }
        // Long enough for a payout whose webhook was lost to go to review.
        world.time.advance(Duration.ofMinutes(11));
        worker.belay.operations().recover();
        // A payout may be made again while it counts as failed. Any new request after that is caught as it is sent.
        List<Bank.Request> expected = new ArrayList<>(world.bank.books());
        paidAfterAll.forEach(payout -> expected.remove(world.bank.accepted().get(payout)));
        world.checkNothingIsPaidTwice(expected);
        paidAfterAll.forEach(this::checkItsOwnerWasWarned);
        for (int payout : acknowledged) {
            String id = idOf(payout);
            // If the reply with the reference was lost, nothing can tie the report to its operation.
            if (returned.contains(payout)
                    && !world.ledger.get(id).orElseThrow().state().isSettled()) {
                world.violation(id + " is unsettled, although its report was acknowledged");
            }
        }
    }

    /** There are two reports to compare only if the bank has reported a failure. */
    private void checkItsOwnerWasWarned(int payout) {
        DeadLetter.Action advice = world.advice.get(idOf(payout));
        if (advice != DeadLetter.Action.CHECK_FOR_DUPLICATE
                && !(advice == DeadLetter.Action.COMPARE_REPORTS && reportedAsFailed.contains(payout))) {
            world.violation(idOf(payout) + " was paid after all, and its owner was told " + advice);
        }
    }
}
