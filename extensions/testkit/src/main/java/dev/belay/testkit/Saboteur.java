package dev.belay.testkit;

import dev.belay.spi.Invoker;
import dev.belay.spi.ToolDefinition;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Stands between Belay and the tools: it records each attempt, and applies the next fault to it. */
final class Saboteur {
    private final Map<String, ToolDefinition> tools = new ConcurrentHashMap<>();
    private final Map<String, Queue<Fault>> faults = new ConcurrentHashMap<>();
    private final Set<String> fatal = ConcurrentHashMap.newKeySet();
    private final Queue<Delivery> deliveries = new ConcurrentLinkedQueue<>();

    ToolDefinition wrap(ToolDefinition tool, Lifetime lifetime) {
        tools.put(tool.name(), tool);
        Invoker sabotaged = (values, attempt) -> {
            if (lifetime.crashed().isDone()) {
                throw new IllegalStateException("This run of the application has crashed");
            }
            boolean dies = fatal.remove(tool.name());
            Fault fault = Objects.requireNonNullElse(faultsOf(tool.name()).poll(), dies ? Fault.CRASH : Fault.NONE);
            Delivery delivery = new Delivery(tool, values, attempt, fault);
            deliveries.add(delivery);
            try {
                return fault.apply(delivery);
            } finally {
                if (dies) {
                    lifetime.crash();
                }
            }
        };
        return tool.withInvoker(sabotaged);
    }

    /** A misspelt name would otherwise inject nothing and count nothing, and the test would pass. */
    ToolDefinition tool(String name) {
        ToolDefinition tool = tools.get(name);
        if (tool == null) {
            throw new IllegalArgumentException(
                    "There is no tool named " + name + "; the tools are " + new TreeSet<>(tools.keySet()));
        }
        return tool;
    }

    Optional<ToolDefinition> undoOf(String tool) {
        return tools.values().stream()
                .filter(each -> each.effect().undoes().equals(tool))
                .findFirst();
    }

    void inject(String tool, List<Fault> next) {
        faultsOf(tool(tool).name()).addAll(next);
    }

    void crashAfterNextAttempt(String tool) {
        fatal.add(tool(tool).name());
    }

    void spare(String tool) {
        fatal.remove(tool);
    }

    /** The faults that no attempt has met, by tool. */
    Map<String, List<Fault>> unmet() {
        Map<String, List<Fault>> unmet = new TreeMap<>();
        faults.forEach((tool, left) -> {
            if (!left.isEmpty()) {
                unmet.put(tool, List.copyOf(left));
            }
        });
        return unmet;
    }

    List<Delivery> deliveries() {
        return List.copyOf(deliveries);
    }

    List<Delivery> deliveries(String tool) {
        String name = tool(tool).name();
        return deliveries.stream().filter(each -> each.tool().equals(name)).toList();
    }

    private Queue<Fault> faultsOf(String tool) {
        return faults.computeIfAbsent(tool, unused -> new ConcurrentLinkedQueue<>());
    }
}
