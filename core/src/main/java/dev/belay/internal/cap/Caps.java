package dev.belay.internal.cap;

import dev.belay.Cap;
import dev.belay.Effect;
import dev.belay.LedgerException;
import dev.belay.OperationState;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.attempt.AttemptRefused;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.ledger.Charges;
import dev.belay.internal.ledger.Guard;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.release.ToolVersions;
import dev.belay.internal.store.Amounts;
import dev.belay.internal.store.OperationStore;
import dev.belay.internal.store.OperationViews;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.spi.ExceptionLog;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Enforces the application's {@link Cap}s. Thread-safe. */
public final class Caps {
    private static final Logger LOG = LoggerFactory.getLogger(Caps.class);
    private static final Decision UNCAPPED = new Decision(Decision.Kind.WITHIN, "", List.of());

    /**
     * How far before its last scan a cap looks at start-up. An operation that was deferred then had no charge, and a
     * worker without the cap may have run it since.
     */
    private static final Duration OVERLAP_AT_START = Duration.ofDays(2);

    /**
     * How far before its last scan a cap looks otherwise. An operation gets its time before it waits for admission, so
     * it can reach the ledger after a scan that is later than that time.
     */
    private static final Duration OVERLAP = Duration.ofMinutes(2);

    private final Map<String, List<CapRule>> rulesByTool = new HashMap<>();
    private final Ledger ledger;
    private final OperationStore store;
    private final Amounts amounts;
    private final OperationViews views;
    private final ToolVersions versions;
    private final Allowances allowances;
    private final BooleanSupplier closing;

    /**
     * Whether an operation may go on.
     *
     * @param message what is left, unless it is within its caps
     * @param guards to be raised by the commit that asks for approval or starts the attempt. They carry its charges.
     */
    public record Decision(Kind kind, String message, List<Guard> guards) {
        /** Each is stricter than the one before. */
        public enum Kind {
            WITHIN,
            NEEDS_APPROVAL,
            OVER
        }
    }

    /** Returns once the operations that were recorded without these caps have been charged. */
    public Caps(
            Map<String, List<Cap>> caps,
            ToolRegistry tools,
            Ledger ledger,
            OperationStore store,
            StoredValues values,
            ToolVersions versions,
            OperationViews views,
            BooleanSupplier closing) {
        this.ledger = ledger;
        this.store = store;
        this.views = views;
        amounts = new Amounts(values);
        this.versions = versions;
        this.closing = closing;
        allowances = new Allowances(ledger.charges(), store, amounts);
        caps.forEach((name, its) -> rulesByTool.put(
                name,
                its.stream()
                        .map(cap ->
                                CapRule.of(cap, Objects.requireNonNull(tools.tool(name)), versions.storedName(name)))
                        .toList()));
        chargeMissing(OVERLAP_AT_START);
    }

    /** Refuses a cap that could never be applied. It needs no ledger. */
    public static void validate(Map<String, List<Cap>> caps, ToolRegistry tools) {
        caps.forEach((name, its) -> {
            String setting = "cap(\"" + name + "\", ...)";
            RegisteredTool tool = tools.sideEffects().get(name);
            if (tool == null) {
                throw new IllegalArgumentException(setting
                        + (tools.tool(name) == null
                                ? " names no registered tool."
                                : " names a read, which the ledger does not record. Use limits(...) for a read.")
                        + " The side effects are " + tools.sideEffects().keySet() + ".");
            }
            AmountParameters parameters = new AmountParameters(tool);
            for (Cap cap : its) {
                cap.parameter().flatMap(parameters::problemWith).ifPresent(problem -> {
                    throw new IllegalArgumentException("In " + setting + ", " + problem);
                });
            }
        });
    }

    /**
     * Decides whether an operation may be put up for approval, or attempted. One that is running or in doubt has counted
     * all along, so another attempt takes no more room.
     *
     * @param replaced an operation that the same commit withdraws, whose share is therefore free
     */
    public Decision check(
            RegisteredTool tool, StoredOperation operation, Arguments arguments, @Nullable StoredOperation replaced) {
        List<CapRule> rules = rulesByTool.get(tool.name());
        if (rules == null || operation.effect() != Effect.NOT_APPLIED) {
            return UNCAPPED;
        }
        Decision.Kind strictest = Decision.Kind.WITHIN;
        String message = "";
        // Caps that differ only in their limits share an allowance.
        Map<String, Allowances.Use> uses = new HashMap<>();
        Map<String, Guard> guards = new TreeMap<>();
        for (CapRule rule : rules) {
            Optional<BigDecimal> amount = rule.amountIn(arguments.stored());
            Guard.Charge charge = charge(rule, operation, amount);
            Allowances.Use use = uses.computeIfAbsent(
                    charge.allowance(), allowance -> allowances.useOf(allowance, leftOut(operation, replaced)));
            guards.put(charge.allowance(), use.guard().with(charge));
            boolean fits = amount.filter(own -> own.signum() == 0
                            || use.amount().add(own).compareTo(rule.cap().limit()) <= 0)
                    .isPresent();
            Decision.Kind kind = fits ? Decision.Kind.WITHIN : whenOver(rule.cap(), operation);
            if (kind.compareTo(strictest) > 0) {
                strictest = kind;
                message = rule.explain(use.amount(), amount.isPresent());
            }
        }
        return new Decision(
                strictest, message, strictest == Decision.Kind.OVER ? List.of() : List.copyOf(guards.values()));
    }

    private Decision.Kind whenOver(Cap cap, StoredOperation operation) {
        if (!cap.asksForApproval()) {
            return Decision.Kind.OVER;
        }
        // A deferred operation has given up its share, so an approval from when it had one does not cover it.
        boolean covered = operation.isApproved(store.now())
                && (operation.consent().overCap() || operation.state() != OperationState.DEFERRED);
        return covered ? Decision.Kind.WITHIN : Decision.Kind.NEEDS_APPROVAL;
    }

    /**
     * The charges that do not count against this operation: its own, that of the one it replaces and, while it awaits
     * approval, those of requests that came after it.
     */
    private static Predicate<Charges.ChargeStatus> leftOut(
            StoredOperation operation, @Nullable StoredOperation replaced) {
        return other -> {
            String id = other.charge().operationId();
            return id.equals(operation.id())
                    || (replaced != null && id.equals(replaced.id()))
                    || (operation.state() == OperationState.AWAITING_APPROVAL
                            && other.state() == OperationState.AWAITING_APPROVAL
                            && id.compareTo(operation.id()) > 0);
        };
    }

    private Guard.Charge charge(CapRule rule, StoredOperation operation, Optional<BigDecimal> amount) {
        return new Guard.Charge(
                rule.allowanceOf(operation.intent().caller()),
                rule.name(),
                operation.id(),
                amounts.seal(amount.orElse(BigDecimal.ZERO), operation.id()),
                rule.cap().period());
    }

    /** Charges what workers without these caps have recorded lately. */
    public void catchUp() {
        chargeMissing(OVERLAP);
    }

    /** Catches up, and brings the stored total of every allowance up to date, even that of a cap which is gone. */
    public void upkeep() {
        catchUp();
        for (String allowance : ledger.charges().untidy()) {
            if (closing.getAsBoolean()) {
                return;
            }
            try {
                allowances.tidy(allowance);
            } catch (LedgerException e) {
                ExceptionLog.warn(LOG, "The charges of caps are left for a later pass", e);
                return;
            }
        }
    }

    /** The ledger records how far each cap has got, so only its first start reads all the tool's operations. */
    private void chargeMissing(Duration overlap) {
        for (CapRule rule : rulesByTool.values().stream().flatMap(List::stream).toList()) {
            String mark = "cap " + rule.name();
            String lastScan = ledger.definitions().get(mark);
            Instant now = ledger.now();
            Instant from =
                    lastScan == null ? Instant.EPOCH : Instant.parse(lastScan).minus(overlap);
            Map<String, Integer> added = new HashMap<>();
            ledger.charges()
                    .addMissing(rule.storedTool(), rule.name(), rule.cap().period(), from, operation -> {
                        if (!Allowances.mayCount(operation)) {
                            return Optional.empty();
                        }
                        Guard.Charge charge =
                                charge(rule, operation, rule.amountIn(argumentsOf(operation, rule.tool())));
                        added.merge(charge.allowance(), 1, Integer::sum);
                        return Optional.of(charge);
                    });
            ledger.define(mark, lastScan, now.toString());
            added.values().removeIf(count -> count < Allowances.TIDY_AT);
            added.keySet().forEach(allowances::tidy);
        }
    }

    /** In today's terms if they can still be bound, and otherwise as an operator sees them. */
    private String argumentsOf(StoredOperation operation, RegisteredTool tool) {
        try {
            return versions.arguments(operation, tool).stored();
        } catch (AttemptRefused erasedOrOutdated) {
            return views.forOperator(operation).arguments().orElse("{}");
        }
    }
}
