package dev.belay.internal.cap;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.Caller;
import dev.belay.Cap;
import dev.belay.internal.Hashes;
import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.arguments.json.Json;
import dev.belay.internal.tool.RegisteredTool;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;

/**
 * A cap on one tool.
 *
 * @param name names what is counted. It leaves out the limit, so a cap whose limit is changed keeps its charges.
 */
record CapRule(Cap cap, RegisteredTool tool, String storedTool, String name) {
    static CapRule of(Cap cap, RegisteredTool tool, String storedTool) {
        String name = Hashes.brief(
                storedTool,
                cap.parameter().orElse(null),
                cap.period().toString(),
                cap.sharing().name());
        return new CapRule(cap, tool, storedTool, name);
    }

    /** A hash, so that it shows nothing of a caller whose data has been erased. */
    String allowanceOf(Caller caller) {
        String tenant =
                cap.sharing() == Cap.Sharing.EVERYONE ? null : caller.tenant().orElse(null);
        String principal =
                cap.sharing() == Cap.Sharing.PRINCIPAL ? caller.principal().orElse(null) : null;
        return "cap:" + Hashes.brief(name, tenant, principal);
    }

    /** What a call with these stored arguments counts as; empty if it has no amount. */
    Optional<BigDecimal> amountIn(String arguments) {
        if (cap.parameter().isEmpty()) {
            return Optional.of(BigDecimal.ONE);
        }
        try {
            JsonNode value = Json.read(Arguments.shown(arguments));
            for (String step : AmountParameters.stepsOf(cap.parameter().get())) {
                value = value.path(step);
            }
            return Optional.of(new BigDecimal(value.asText()).max(BigDecimal.ZERO));
        } catch (JsonProcessingException | NumberFormatException noNumber) {
            return Optional.empty();
        }
    }

    /** Says, for the model or an approver, why a call is not within the cap. */
    String explain(BigDecimal used, boolean hasAmount) {
        String what = cap.parameter()
                .map(parameter -> plain(cap.limit()) + " in '" + parameter + "'")
                .orElse(plain(cap.limit()) + (cap.limit().compareTo(BigDecimal.ONE) == 0 ? " call" : " calls"));
        String whose = switch (cap.sharing()) {
            case EVERYONE -> "";
            case TENANT -> " for each tenant";
            case PRINCIPAL -> " for each user";
        };
        String limit = "the cap of " + what + whose + " within " + inWords(cap.period());
        return (hasAmount ? "This call would pass " + limit : "This call gives no amount to count against " + limit)
                + ". What is left: " + plain(cap.limit().subtract(used).max(BigDecimal.ZERO)) + ".";
    }

    private String plain(BigDecimal number) {
        BigDecimal exact = number.stripTrailingZeros();
        return exact.setScale(Math.max(exact.scale(), cap.limit().scale())).toPlainString();
    }

    private static String inWords(Duration period) {
        if (period.toDays() > 1 && period.equals(Duration.ofDays(period.toDays()))) {
            return period.toDays() + " days";
        }
        return period.toString()
                .substring("PT".length())
                .replaceAll("([\\d.]+)H", "$1 hours ")
                .replaceAll("([\\d.]+)M", "$1 minutes ")
                .replaceAll("([\\d.]+)S", "$1 seconds ")
                .replaceAll("(?<![\\d.])1 (\\w+)s", "1 $1")
                .strip();
    }
}
