package dev.belay.spring;

import dev.belay.BackgroundHealth;
import dev.belay.Belay;
import dev.belay.LedgerException;
import dev.belay.Operations;
import dev.belay.spi.ExceptionLog;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Down only when the ledger does not answer. A backlog, an open circuit or failing background work is shown, but is no
 * reason to restart a worker or to take it out of service: that work is tried again, its cause is often common to all
 * workers, and a restart would lose the results that only this worker holds.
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
        Map<String, Object> background = new TreeMap<>();
        belay.backgroundHealth().forEach(each -> background.put(each.work(), describe(each)));
        details.put("background", background);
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

    private static Map<String, String> describe(BackgroundHealth work) {
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put("status", work.isHealthy() ? "ok" : "failing");
        work.failingSince().ifPresent(since -> facts.put("since", since.toString()));
        work.failure().ifPresent(failure -> facts.put("failure", failure));
        return facts;
    }
}
