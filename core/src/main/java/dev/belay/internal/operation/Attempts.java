package dev.belay.internal.operation;

import dev.belay.Effect;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The dispatches of an operation so far.
 *
 * @param count how many were started; they are numbered from 1
 * @param inDoubt those not known to have changed nothing
 * @param inFlight those whose thread has not been seen to return
 * @param firstAt when the first was started, from which the key's lifetime counts
 * @param runner a token of the run that holds the operation while it is running
 * @param runUntil that run's deadline
 * @param leaseUntil until when some worker is known to be alive and holding a run or a thread
 * @param firstClock the clock's offset at {@code firstAt}; null if it was not recorded
 * @param leaseClock the clock's offset when {@code leaseUntil} was written; null if it was not recorded
 * @param lastFailedAt when a thread last came back with a failure; null if none has, or it was not recorded
 * @param acceptedUntil by when the service said that it would finish; null unless it has accepted an attempt
 */
public record Attempts(
        int count,
        Set<Integer> inDoubt,
        Set<Integer> inFlight,
        @Nullable Instant firstAt,
        @Nullable String runner,
        Instant runUntil,
        Instant leaseUntil,
        @Nullable ClockOffset firstClock,
        @Nullable ClockOffset leaseClock,
        @Nullable Moment lastFailedAt,
        @Nullable Instant acceptedUntil) {

    public static final Attempts NONE =
            new Attempts(0, Set.of(), Set.of(), null, null, Instant.EPOCH, Instant.EPOCH, null, null, null, null);

    /** One more attempt, in doubt and in flight until its result says otherwise. */
    public Attempts started(Moment now, String runner, Instant runUntil, Instant leaseUntil) {
        ClockOffset clock = now.offset();
        int number = count + 1;
        return new Attempts(
                number,
                plus(inDoubt, number),
                plus(inFlight, number),
                firstAt == null ? now.wall() : firstAt,
                runner,
                runUntil,
                leaseUntil,
                firstAt == null ? clock : firstClock,
                clock,
                lastFailedAt,
                acceptedUntil);
    }

    public Attempts returned(int number) {
        return with(inDoubt, minus(inFlight, number), lastFailedAt, acceptedUntil);
    }

    public Attempts failed(int number, Effect effect, Moment now) {
        return with(
                effect == Effect.NOT_APPLIED ? minus(inDoubt, number) : inDoubt,
                minus(inFlight, number),
                now,
                acceptedUntil);
    }

    /** The service has accepted an attempt. The first time that it gave for the end stands. */
    public Attempts accepted(Instant until) {
        return acceptedUntil != null ? this : with(inDoubt, inFlight, lastFailedAt, until);
    }

    /** The attempt is in doubt again, even if it had been written off. */
    public Attempts reopened(int number) {
        return with(plus(inDoubt, number), inFlight, lastFailedAt, acceptedUntil);
    }

    public Attempts noneApplied() {
        return with(Set.of(), inFlight, lastFailedAt, acceptedUntil);
    }

    private Attempts with(
            Set<Integer> inDoubt,
            Set<Integer> inFlight,
            @Nullable Moment lastFailedAt,
            @Nullable Instant acceptedUntil) {
        return new Attempts(
                count,
                inDoubt,
                inFlight,
                firstAt,
                runner,
                runUntil,
                leaseUntil,
                firstClock,
                leaseClock,
                lastFailedAt,
                acceptedUntil);
    }

    private static Set<Integer> plus(Set<Integer> numbers, int number) {
        return Stream.concat(numbers.stream(), Stream.of(number)).collect(Collectors.toUnmodifiableSet());
    }

    private static Set<Integer> minus(Set<Integer> numbers, int number) {
        return numbers.stream().filter(each -> each != number).collect(Collectors.toUnmodifiableSet());
    }
}
