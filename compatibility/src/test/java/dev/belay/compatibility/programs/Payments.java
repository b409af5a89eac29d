package dev.belay.compatibility.programs;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** A payment service that de-duplicates by key. */
final class Payments {
    record Payment(String returnId, BigDecimal amount) {}

    private final Map<String, Payment> byKey = new ConcurrentHashMap<>();

    Payment pay(String returnId, BigDecimal amount, String key) {
        return byKey.computeIfAbsent(key, unused -> new Payment(returnId, amount));
    }

    Optional<Payment> find(String key) {
        return Optional.ofNullable(byKey.get(key));
    }

    List<String> made() {
        return byKey.values().stream()
                .map(payment -> payment.returnId() + " " + payment.amount())
                .sorted()
                .toList();
    }
}
