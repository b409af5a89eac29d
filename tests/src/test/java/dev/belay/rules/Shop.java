package dev.belay.rules;

import dev.belay.Attempt;
import dev.belay.Caller;
import dev.belay.Reconciliation;
import dev.belay.ToolFailure;
import dev.belay.annotations.Idempotent;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Reconciles;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.langchain4j.agent.tool.Tool;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** One tool of each kind, over a service that keeps its own books and misbehaves on command. */
public class Shop {
    /** What the service does with one request. It runs {@code commit} if the change is made. */
    interface Behaviour {
        void serve(Runnable commit) throws Exception;
    }

    static final Behaviour WORKS = Runnable::run;
    static final Behaviour LOSES_REPLY = commit -> {
        commit.run();
        throw new SocketTimeoutException();
    };
    static final Behaviour LOSES_REQUEST = commit -> {
        throw new SocketTimeoutException();
    };
    static final Behaviour REJECTS = throwing(ToolFailure.rejected("Closed"));
    static final Behaviour THROTTLES = answering(429);

    /** The changes that were made. */
    final List<String> books = new CopyOnWriteArrayList<>();

    /** Every entry into a tool. */
    final List<String> requests = new CopyOnWriteArrayList<>();

    final List<String> keys = new CopyOnWriteArrayList<>();
    final List<Caller> callers = new CopyOnWriteArrayList<>();
    final AtomicInteger lookUps = new AtomicInteger();
    volatile Callable<Reconciliation<String>> lookUp = Reconciliation::notSeenYet;

    private final Queue<Behaviour> script = new ConcurrentLinkedQueue<>();
    private final Set<String> appliedKeys = ConcurrentHashMap.newKeySet();

    void next(Behaviour... behaviours) {
        script.addAll(List.of(behaviours));
    }

    static Behaviour throwing(Exception error) {
        return commit -> {
            throw error;
        };
    }

    static Behaviour answering(int status) {
        return throwing(ToolFailure.http(status, Map.of(), ""));
    }

    static Behaviour throttlingFor(int seconds) {
        return throwing(ToolFailure.http(429, Map.of("Retry-After", List.of(String.valueOf(seconds))), ""));
    }

    /** Holds the next request, deaf to interrupts, until it is told how to go on. */
    Hang hang() {
        Hang hang = new Hang();
        next(commit -> {
            hang.entered.complete(null);
            hang.rest.join().serve(commit);
        });
        return hang;
    }

    static final class Hang {
        private final CompletableFuture<Void> entered = new CompletableFuture<>();
        private final CompletableFuture<Behaviour> rest = new CompletableFuture<>();

        /** Starts a call, and returns once it hangs here. */
        <T> CompletableFuture<T> enteredBy(Supplier<T> work) {
            CompletableFuture<T> call = ShopTest.inBackground(work);
            CompletableFuture.anyOf(entered, call).join();
            if (!entered.isDone()) {
                throw new AssertionError("The call ended without entering the tool: " + call.join());
            }
            return call;
        }

        void goOn(Behaviour behaviour) {
            rest.complete(behaviour);
        }
    }

    String serve(String change) throws Exception {
        return serve(change, () -> books.add(change));
    }

    private String serve(String change, Runnable commit) throws Exception {
        requests.add(change);
        Objects.requireNonNullElse(script.poll(), WORKS).serve(commit);
        return change;
    }

    private String serveOnce(String change, Attempt attempt) throws Exception {
        keys.add(attempt.idempotencyKey());
        callers.add(attempt.caller());
        return serve(change, () -> {
            if (appliedKeys.add(attempt.idempotencyKey())) {
                books.add(change);
            }
        });
    }

    @Tool
    @ReadOnly
    public String view(String id) throws Exception {
        return serve("view " + id, () -> {});
    }

    @Tool
    @SideEffect(singleChange = true, dependency = "payments", owner = "finance")
    public String pay(String id) throws Exception {
        return serve("pay " + id);
    }

    @Tool
    @SideEffect(singleChange = true, dependency = "payments")
    public String wire(String id) throws Exception {
        return serve("wire " + id);
    }

    /** Without singleChange. */
    @Tool
    @SideEffect
    public String mail(String id) throws Exception {
        return serve("mail " + id);
    }

    @Tool
    @SideEffect(fallback = true)
    public String page(String id) throws Exception {
        return serve("page " + id);
    }

    @Tool
    @SideEffect(singleChange = true)
    @Idempotent(keyTtl = "10m")
    public String charge(String id, Attempt attempt) throws Exception {
        return serveOnce("charge " + id, attempt);
    }

    @Tool
    @SideEffect(singleChange = true)
    public String ship(String id) throws Exception {
        return serve("ship " + id);
    }

    @Reconciles("ship")
    public Reconciliation<String> findShipment() throws Exception {
        lookUps.incrementAndGet();
        return lookUp.call();
    }

    @Tool
    @SideEffect(singleChange = true)
    @Idempotent(keyTtl = "10m")
    public String order(String id, Attempt attempt) throws Exception {
        return serveOnce("order " + id, attempt);
    }

    @Reconciles("order")
    public Reconciliation<String> findOrder() throws Exception {
        return findShipment();
    }

    @Tool
    @SideEffect(singleChange = true)
    public String refund(@OperationKey String id, int amount) throws Exception {
        return serve("refund " + id + " " + amount);
    }

    @Tool
    @SideEffect(approval = true, singleChange = true)
    @Idempotent(keyTtl = "24h")
    public String release(String id, Attempt attempt) throws Exception {
        return serveOnce("release " + id, attempt);
    }

    @Tool
    @SideEffect(approval = true)
    public String credit(@OperationKey String id, int amount) throws Exception {
        return serve("credit " + id + " " + amount);
    }

    @Tool
    @Idempotent(natural = true)
    public String rename(String id) throws Exception {
        return serve("rename " + id);
    }

    @Tool
    @SideEffect(singleChange = true)
    public String unlock(String id, @Sensitive String pin) throws Exception {
        return serve("unlock " + id + " with " + pin.length() + " digits");
    }
}
