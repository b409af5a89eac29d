package dev.belay.spring;

import dev.belay.Belay;
import dev.belay.LedgerException;
import dev.belay.Operations;
import dev.belay.spi.ExceptionLog;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Down only when the ledger does not answer. A backlog or an open circuit is shown, but is no reason to restart a worker
 * or to take it out of service.
 */
record HealthReport(String status, Map<String, Object> details) {
    private static final Logger LOG = LoggerFactory.getLogger(HealthReport.class);

    static HealthReport of(Belay belay) {
        Map<String, Object> details = new TreeMap<>();
        Map<String, String> breakers = new TreeMap<>();
        belay.health()
                .forEach(each -> breakers.put(each.dependency(), each.breaker().name()));
        details.put("breakers", breakers);
        Operations operations;
        try {
            operations = belay.operations();
        } catch (IllegalStateException noLedger) {
            details.put("ledger", "none");
            return new HealthReport("UP", details);
        }
        try {
            details.put("unsettled", new TreeMap<>(operations.backlog(null).counts()));
            details.put("ledger", "available");
            return new HealthReport("UP", details);
        } catch (LedgerException e) {
            ExceptionLog.warn(LOG, "The ledger did not answer a health check", e);
            details.put("ledger", "unavailable");
            return new HealthReport("DOWN", details);
        }
    }
}
