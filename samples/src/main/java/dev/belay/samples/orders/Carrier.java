package dev.belay.samples.orders;

import dev.belay.ToolFailure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Stands in for a carrier, in this process. It accepts a parcel at once, and honours idempotency keys. Thread-safe. */
public final class Carrier {
    private final Map<String, Parcel> byKey = new LinkedHashMap<>();

    /** What the carrier has accepted, and names in its webhooks. */
    public record Parcel(String id, String orderId) {}

    /** Returns the parcel's id. */
    synchronized String book(String orderId, String address, String key) {
        if (address.startsWith("PO Box")) {
            throw ToolFailure.rejected("The carrier does not deliver to a PO box");
        }
        byKey.putIfAbsent(key, new Parcel("parcel_" + (byKey.size() + 1), orderId));
        return byKey.get(key).id();
    }

    /** Every parcel accepted, in order. */
    public synchronized List<Parcel> parcels() {
        return List.copyOf(byKey.values());
    }
}
