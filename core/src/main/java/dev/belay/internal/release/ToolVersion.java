package dev.belay.internal.release;

import dev.belay.internal.Hashes;
import dev.belay.internal.arguments.ArgumentIdentity;
import dev.belay.internal.arguments.ParameterSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A side effect as one release declares it, and how its calls map to those of the tool's first version. Every version
 * hashes a call as the first would have: if {@code pay(int order)} becomes {@code charge(String orderId)}, then {@code
 * charge("7")} is hashed as {@code pay(7)}. So two releases give equal calls equal hashes, and neither needs to know
 * that the other runs. It is stored as JSON, so the components' names are part of the ledger's format.
 *
 * @param application empty if it has no name
 * @param storedName the tool's first name, under which its operations are recorded
 * @param keySpace hashed into its keys, so that order 7 under a retired key is not taken for invoice 7 under the
 *     present one
 * @param withNulls whether its fingerprints have the mark of a tool that takes raw JSON
 * @param parameters sorted by name
 */
public record ToolVersion(
        String application,
        String name,
        String signature,
        String storedName,
        String keySpace,
        boolean withNulls,
        List<ParameterVersion> parameters) {

    /** A version that follows no other, so it is hashed in its own terms. */
    static ToolVersion first(String application, String name, String signature, List<ParameterSpec> specs) {
        List<ParameterVersion> parameters = specs.stream()
                .sorted(Comparator.comparing(ParameterSpec::name))
                .map(spec -> new ParameterVersion(spec, spec.name(), false, null))
                .toList();
        return new ToolVersion(
                application, name, signature, name, name, specs.stream().anyMatch(ParameterSpec::rawJson), parameters);
    }

    ToolVersion storedAs(String firstName) {
        return new ToolVersion(application, name, signature, firstName, firstName, withNulls, parameters);
    }

    /**
     * This version in the terms of earlier ones, as far as it can be put in them.
     *
     * @param earlier newest first
     * @param isCurrent which of them are still to be recognised; the others only keep their keys apart
     */
    ToolVersion following(List<ToolVersion> earlier, Predicate<ToolVersion> isCurrent) {
        ToolVersion last = earlier.get(0);
        Map<String, ParameterVersion> continued = new HashMap<>();
        for (ToolVersion version : earlier) {
            for (ParameterVersion each : version.parameters) {
                if (isCurrent.test(version) && has(each.spec().name()) && !isTaken(each.storedName(), continued)) {
                    continued.putIfAbsent(each.spec().name(), each);
                }
            }
        }
        ToolVersion byName = continuing(continued, earlier);

        // One key in place of another is a rename only if the rest of the tool is as it was.
        List<ParameterVersion> removed = last.parameters.stream()
                .filter(each -> each.spec().key() && !isTaken(each.storedName(), continued))
                .toList();
        List<ParameterSpec> added = specs().stream()
                .filter(spec -> spec.key() && !continued.containsKey(spec.name()))
                .toList();
        if (removed.size() != 1 || added.size() != 1) {
            return byName;
        }
        continued.put(added.get(0).name(), removed.get(0));
        ToolVersion renamed = continuing(continued, earlier);
        return renamed.keepsFingerprintsOf(last) ? renamed : byName;
    }

    private ToolVersion continuing(Map<String, ParameterVersion> continued, List<ToolVersion> earlier) {
        List<ParameterVersion> all = new ArrayList<>();
        for (ParameterSpec spec : specs()) {
            ParameterVersion before = continued.get(spec.name());
            String free = spec.name();
            while (before == null && isTaken(free, continued)) {
                free += "'";
            }
            all.add(
                    before != null
                            ? before.declaredAs(spec)
                            : new ParameterVersion(spec, free, false, spec.required() ? null : spec));
        }
        ToolVersion last = earlier.get(0);
        List<ToolVersion> keyed = earlier.stream().filter(ToolVersion::isKeyed).toList();
        String space = keyed.stream()
                .filter(version -> storedKeys(version.parameters).equals(storedKeys(all)))
                .map(ToolVersion::keySpace)
                .findFirst()
                .orElse(keyed.isEmpty() ? last.keySpace : last.storedName + ":" + id());
        return new ToolVersion(application, name, signature, last.storedName, space, last.withNulls && withNulls, all);
    }

    private static boolean isTaken(String storedName, Map<String, ParameterVersion> continued) {
        return continued.values().stream().anyMatch(each -> each.storedName().equals(storedName));
    }

    /**
     * Whether a call that made an operation under the earlier version finds it under this one. A key is enough, since a call
     * with the same key and other arguments is blocked.
     */
    boolean recognises(ToolVersion earlier) {
        if (!storedName.equals(earlier.storedName)) {
            return false;
        }
        return earlier.isKeyed()
                ? keySpace.equals(earlier.keySpace)
                        && storedKeys(parameters).equals(storedKeys(earlier.parameters))
                        && earlier.parameters.stream()
                                .filter(each -> each.spec().key())
                                .allMatch(this::keeps)
                : keepsFingerprintsOf(earlier);
    }

    private boolean keepsFingerprintsOf(ToolVersion earlier) {
        return earlier.parameters.stream().allMatch(this::keeps)
                && parameters.stream()
                        .allMatch(each -> earlier.counterpartOf(each).isPresent() || each.leavesNoTraceWhenAbsent());
    }

    private boolean keeps(ParameterVersion earlier) {
        return counterpartOf(earlier).filter(own -> own.hashesLike(earlier)).isPresent();
    }

    /** This version's parameter that is the same one as another version's. */
    Optional<ParameterVersion> counterpartOf(ParameterVersion other) {
        return parameters.stream()
                .filter(own -> own.storedName().equals(other.storedName()))
                .findFirst();
    }

    /** A call of this version, as the first version would have been sent it. */
    public ArgumentIdentity inStoredTerms(ArgumentIdentity call) {
        SortedMap<String, String> values = new TreeMap<>();
        for (ParameterVersion parameter : parameters) {
            String text =
                    parameter.inStoredTerms(call.values().get(parameter.spec().name()));
            if (text != null) {
                values.put(parameter.storedName(), text);
            }
        }
        return new ArgumentIdentity(
                storedName, values, storedKeys(parameters), call.keyLabel(), withNulls && call.withNulls());
    }

    boolean isKeyed() {
        return parameters.stream().anyMatch(each -> each.spec().key());
    }

    /** The names of its key parameters, as they are declared. */
    Set<String> keyNames() {
        return specs().stream()
                .filter(ParameterSpec::key)
                .map(ParameterSpec::name)
                .collect(Collectors.toSet());
    }

    List<ParameterSpec> specs() {
        return parameters.stream().map(ParameterVersion::spec).toList();
    }

    /** Whether both come from the same declaration, whatever terms they are hashed in. */
    boolean isDeclaredLike(ToolVersion other) {
        return name.equals(other.name) && signature.equals(other.signature) && specs().equals(other.specs());
    }

    /** Names the declaration, the same in every ledger. */
    String id() {
        return Hashes.of(name, describe()).substring(0, 8);
    }

    /** The declaration, for a message. */
    String describe() {
        return specs().stream()
                .map(spec -> (spec.key() ? "@OperationKey " : "") + (spec.required() ? "" : "optional ") + spec.type()
                        + " " + spec.name() + (spec.byDefault() == null ? "" : " = " + spec.byDefault()))
                .collect(Collectors.joining(", ", name + "(", ")"));
    }

    boolean has(String parameter) {
        return parameters.stream().anyMatch(each -> each.spec().name().equals(parameter));
    }

    private static Set<String> storedKeys(List<ParameterVersion> parameters) {
        Set<String> keys = new TreeSet<>();
        for (ParameterVersion each : parameters) {
            if (each.spec().key()) {
                keys.add(each.storedName());
            }
        }
        return keys;
    }
}
