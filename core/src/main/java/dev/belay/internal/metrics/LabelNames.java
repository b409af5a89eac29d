package dev.belay.internal.metrics;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Bounds the names that become labels. Tools are known at start-up, but a model's name can come with each request. */
final class LabelNames {
    private static final int MOST_OTHERS = 100;
    private static final String OVERFLOW = "(other)";

    private final Set<String> tools;
    private final Set<String> others = ConcurrentHashMap.newKeySet();

    LabelNames(Set<String> tools) {
        this.tools = Set.copyOf(tools);
    }

    String label(String name) {
        return tools.contains(name) || others.contains(name) || admit(name) ? name : OVERFLOW;
    }

    private synchronized boolean admit(String name) {
        if (others.size() < MOST_OTHERS) {
            others.add(name);
        }
        return others.contains(name);
    }
}
