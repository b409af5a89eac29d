package dev.belay.benchmarks.wide;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.Task;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** Calls with no model: through the typed wrapper, and through {@code task.call}. */
final class Calls {
    private final Belay belay;
    private final AtomicInteger references = new AtomicInteger();

    private Calls(Belay belay) {
        this.belay = belay;
    }

    static void run(Path scratch) throws Exception {
        InstantTools shop = new InstantTools();
        try (Belay belay = Database.sqlite(scratch).belay().tools(shop).build()) {
            Calls calls = new Calls(belay);
            Table.compare(
                    "Typed wrapper, a read of %s items",
                    "`task.call`, a read of %s items", 100, calls::typedRead, calls::jsonRead);
            Table.compare(
                    "Typed wrapper, a write of %s items",
                    "`task.call`, a write of %s items", 100, calls::typedWrite, items -> calls.jsonWrites(1, items));
            Table.compare(
                    "`task.call`, %s writes in one task", 100, writes -> Cost.typical(calls.jsonWrites(writes, 1)));
            Wide.expect(calls.references.get(), shop.orders.get());
            Table.compare(
                    "Typed wrapper, %s approvals left open in one task",
                    200, count -> Cost.typical(calls.approvals(count)));
            Table.compare(
                    "A write in a conversation with %s open approvals",
                    300, count -> Cost.typical(calls.writeBeside(count)));
        }
    }

    private Cost.Work typedRead(int size) {
        List<InstantTools.Item> items = InstantTools.items(size);
        return inATask(
                Optional.of(items),
                task -> new BelayInstantTools(task).inStock(items).value());
    }

    private Cost.Work jsonRead(int size) {
        String arguments = "{\"items\":" + InstantTools.json(InstantTools.items(size)) + "}";
        return inATask(
                true,
                task -> task.call("inStock", arguments).output().orElseThrow().contains("sku-" + (size - 1)));
    }

    private Cost.Work typedWrite(int size) {
        List<InstantTools.Item> items = InstantTools.items(size);
        return inATask(
                Optional.of(size),
                task -> new BelayInstantTools(task).order(reference(), items).value());
    }

    private Cost.Work jsonWrites(int writes, int size) {
        String items = InstantTools.json(InstantTools.items(size));
        return inATask(writes, task -> {
            for (int i = 0; i < writes; i++) {
                Wide.expect(
                        Optional.of(Integer.toString(size)),
                        task.call("order", InstantTools.orderOf(reference(), items))
                                .output());
            }
            return task.report().entries().size();
        });
    }

    private Cost.Work approvals(int count) {
        return inATask(count, task -> {
            for (int i = 0; i < count; i++) {
                Wide.expect(
                        Outcome.Status.AWAITING_APPROVAL,
                        new BelayInstantTools(task)
                                .cancel(reference())
                                .outcome()
                                .status());
            }
            return task.report().entries().size();
        });
    }

    private Cost.Work writeBeside(int approvals) {
        Caller caller = Caller.conversation("beside-" + approvals + "-" + references.get());
        try (Task task = belay.task(caller)) {
            for (int i = 0; i < approvals; i++) {
                Wide.expect(
                        Outcome.Status.AWAITING_APPROVAL,
                        new BelayInstantTools(task)
                                .cancel(reference())
                                .outcome()
                                .status());
            }
        }
        List<InstantTools.Item> items = InstantTools.items(1);
        return () -> Wide.expect(
                Optional.of(1),
                belay.run(
                        caller,
                        task -> new BelayInstantTools(task)
                                .order(reference(), items)
                                .value()));
    }

    private String reference() {
        return "order-" + references.incrementAndGet();
    }

    private Cost.Work inATask(Object expected, Function<Task, Object> work) {
        return () -> {
            try (Task task = belay.task(Caller.conversation("after-" + references.get()))) {
                Wide.expect(expected, work.apply(task));
            }
        };
    }
}
