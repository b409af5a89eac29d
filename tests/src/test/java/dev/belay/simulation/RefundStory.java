package dev.belay.simulation;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Cap;
import dev.belay.Operation;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** Refunds that need a confirmation, an approval, room under a cap, or several of these, in two conversations of one tenant. */
final class RefundStory implements Story {
    private static final Cap SUM = Cap.sumOf("amount", BigDecimal.valueOf(80), CapAudit.PERIOD);

    private record Setup(String tool, boolean confirm, boolean approval, List<Cap> caps) {}

    private static final List<Setup> SETUPS = List.of(
            new Setup("refund", false, false, List.of(SUM.perPrincipal())),
            new Setup(
                    "refund",
                    false,
                    false,
                    List.of(
                            SUM.perPrincipal().elseApproval(),
                            Cap.count(2, CapAudit.PERIOD).perTenant())),
            new Setup("refundIfConfirmed", true, false, List.of()),
            new Setup("refundIfConfirmed", true, false, List.of(SUM.perTenant().elseApproval())),
            new Setup("refundIfApproved", false, true, List.of()),
            new Setup("refundIfApproved", false, true, List.of(SUM.perPrincipal())),
            new Setup("refundIfBoth", true, true, List.of()),
            new Setup("refundIfBoth", true, true, List.of(SUM.perTenant())));

    /** A rule approves most of these, and only people may lift the cap. */
    private static final Setup RULE_UNDER_A_CAP =
            new Setup("refundIfApproved", false, true, List.of(SUM.perTenant().elseApproval()));

    private final World world;
    private final Setup setup;
    private final Agreements agreements;
    private final Team team;
    private final List<Customer> customers;
    private final List<CapAudit> capAudits;

    RefundStory(World world) {
        this.world = world;
        setup = world.hasTwists && world.random.nextInt(3) == 0 ? RULE_UNDER_A_CAP : world.oneOf(SETUPS);
        agreements = new Agreements(world);
        team = new Team(world, agreements, setup.equals(RULE_UNDER_A_CAP));
        String second = world.random.nextInt(4) == 0 ? "u-2" : "u-1";
        customers = List.of(
                new Customer(world, agreements, world.caller.withPrincipal("u-1"), setup.tool(), 0),
                new Customer(
                        world,
                        agreements,
                        world.otherConversation.withPrincipal(second),
                        setup.tool(),
                        Customer.ORDERS));
        capAudits = setup.caps().stream()
                .map(cap -> new CapAudit(
                        world,
                        cap,
                        this::isApproved,
                        request -> !setup.approval() || agreements.isApprovedByAPerson(request),
                        request -> customers.get(request.action() / Customer.ORDERS).caller))
                .toList();
        if (setup.equals(RULE_UNDER_A_CAP)) {
            world.bank.becomeBusy();
        } else if (world.random.nextInt(4) == 0) {
            world.bank.fallSilentFor(Duration.ofMinutes(20));
        }
        world.trace(setup + ", two people above " + team.limitForOne + ", the second customer is " + second);
    }

    @Override
    public List<Caller> callers() {
        return customers.stream().map(customer -> customer.caller).toList();
    }

    @Override
    public void configure(Belay.Builder builder, Worker worker) {
        builder.tools(new SimulatedRefunds(worker)).approver(request -> team.review(request, worker));
        setup.caps().forEach(cap -> builder.cap(setup.tool(), cap));
    }

    @Override
    public void takeTurn(Worker worker, boolean besideAnother) {
        int index = world.random.nextInt(besideAnother ? 2 : 3) == 0 ? 1 : 0;
        Customer customer = customers.get(index);
        if (world.random.nextInt(4) > 0 || !customer.pressAButton(worker, customers.get(1 - index).caller)) {
            customer.chat(worker);
        }
    }

    @Override
    public void operate(Worker worker) {
        for (int actions = 1 + world.random.nextInt(3); actions > 0; actions--) {
            team.act(worker);
        }
    }

    @Override
    public void interrupt(Supplier<Worker> idle) {
        team.act(idle.get());
    }

    @Override
    public void checkDispatch(Bank.Request request, int attempt) {
        if (agreements.isCalledOff(request.operationId())) {
            world.violation("a request ran after it was declined or replaced: " + request);
        }
        if (setup.confirm() && !agreements.isConfirmed(request.operationId(), Refund.of(request))) {
            world.violation("the user did not confirm " + request);
        }
        if (setup.approval() && !isApproved(request)) {
            world.violation("too few people approved " + request);
        }
        // The replay of a doubt is the action that the user agreed to, however long ago.
        if ((setup.approval() || (setup.confirm() && attempt == 1)) && !agreements.isLive(request)) {
            world.violation("the agreement had lapsed for " + request);
        }
        capAudits.forEach(audit -> audit.checkDispatch(request, attempt));
    }

    private boolean isApproved(Bank.Request request) {
        return agreements.approversOf(request) >= team.peopleFor(Refund.of(request));
    }

    @Override
    public void checkTheEnd(Worker worker) {
        world.checkNothingIsPaidTwice();
        capAudits.forEach(CapAudit::checkTheBooks);
    }

    @Override
    public boolean hasOwner(Operation operation, Worker worker) {
        return worker.belay.confirmations(operation.caller()).list().stream()
                .anyMatch(question -> question.id().equals(operation.id()));
    }
}
