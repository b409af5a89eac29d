package dev.belay.internal.release;

import dev.belay.internal.arguments.Arguments;
import dev.belay.internal.encryption.StoredValues;
import dev.belay.internal.ledger.Ledger;
import dev.belay.internal.operation.Payload;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.internal.release.ToolHistory.Deployment;
import dev.belay.internal.release.ToolHistory.Origin;
import dev.belay.internal.release.ToolHistory.Undeclared;
import dev.belay.internal.settings.Settings;
import dev.belay.internal.tool.RegisteredTool;
import dev.belay.internal.tool.ToolRegistry;
import dev.belay.spi.ToolEffect;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Records a starting worker's side effects in the ledger, and stops it if an edit since an earlier release could hide an
 * operation. A release that has started before reads no operation and writes nothing.
 */
public final class ReleaseCheck {
    private static final int MOST_EDITS = 3;

    private final Ledger ledger;
    private final Predicate<StoredOperation> preventsDuplicates;
    private final StoredValues values;
    private final Settings settings;
    private final ToolHistory history;

    /** An earlier version that this release would not recognise, and what to say if it has an operation that guards. */
    private final Map<Origin, String> refusals = new HashMap<>();

    private ReleaseCheck(
            Ledger ledger,
            Predicate<StoredOperation> preventsDuplicates,
            StoredValues values,
            Settings settings,
            ToolHistory history) {
        this.ledger = ledger;
        this.preventsDuplicates = preventsDuplicates;
        this.values = values;
        this.settings = settings;
        this.history = history;
    }

    /** {@code preventsDuplicates} says whether an equal call would still be taken for an earlier operation. */
    public static ToolVersions run(
            Ledger ledger,
            Predicate<StoredOperation> preventsDuplicates,
            StoredValues values,
            Settings settings,
            ToolRegistry tools) {
        while (true) {
            String stored = ToolHistory.textIn(ledger);
            ToolHistory history = ToolHistory.parse(stored);
            if (tools.sideEffects().isEmpty()) {
                return new ToolVersions(ledger, values, tools, List.of(), history);
            }
            ReleaseCheck check = new ReleaseCheck(ledger, preventsDuplicates, values, settings, history);
            if (stored == null) {
                check.noteUndeclaredTools();
            }
            List<ToolVersion> own = check.record(tools);
            String text = history.text();
            if (text.equals(stored) || ledger.define(ToolHistory.NAME, stored, text)) {
                return new ToolVersions(ledger, values, tools, own, history);
            }
        }
    }

    /** Only a tool's latest operation counts: an edit before that one is no part of this deployment. */
    private void noteUndeclaredTools() {
        Map<String, StoredOperation> latest = new TreeMap<>();
        pages().forEach(page ->
                page.forEach(operation -> latest.putIfAbsent(operation.intent().tool(), operation)));
        latest.forEach((tool, operation) -> {
            Payload payload = operation.payload();
            String arguments = values.open(
                    payload.arguments() != null ? payload.arguments() : payload.shownArguments(), operation.id());
            history.undeclared()
                    .add(new Undeclared(
                            Origin.of(operation), arguments == null ? List.of() : Arguments.namesIn(arguments)));
            history.deployments().add(new Deployment("", List.of(tool)));
        });
    }

    private List<ToolVersion> record(ToolRegistry tools) {
        Map<String, ToolVersion> own = new TreeMap<>();
        List<ToolVersion> newTools = new ArrayList<>();
        for (RegisteredTool tool : tools.sideEffects().values()) {
            String name = tool.name();
            ToolVersion declared = ToolVersion.first(
                    settings.application,
                    name,
                    tool.binder().signature(),
                    tool.binder().specs());
            String formerly = tool.effect().formerly();
            declareUndeclared(name, declared);
            declareUndeclared(formerly, declared);
            Optional<String> known = storedNameOf(name).or(() -> storedNameOf(formerly));
            ToolVersion version = inStoredTerms(declared.storedAs(known.orElse(formerly.isEmpty() ? name : formerly)));
            ToolVersion rival = own.put(version.storedName(), version);
            if (rival != null) {
                throw new IllegalArgumentException("The tools '" + rival.name() + "' and '" + name
                        + "' would both continue the operations of '" + version.storedName()
                        + "'. Remove one of them, or give it a name that no tool has had.");
            }
            if (known.isEmpty()) {
                newTools.add(version);
            }
            makeCurrent(version, storedNameOf(formerly).orElse(version.storedName()));
        }
        replaceDeployment(own.keySet(), newTools);
        refuseIfHidden();
        return List.copyOf(own.values());
    }

    private void declareUndeclared(String name, ToolVersion present) {
        undeclared(name).ifPresent(tool -> {
            history.undeclared().remove(tool);
            SignatureSearch.find(tool, present, MOST_EDITS)
                    .ifPresentOrElse(
                            history.current()::add,
                            () -> refuseEdit(tool.origin(), name + " with other parameters or keys", present));
        });
    }

    private Optional<Undeclared> undeclared(String name) {
        return history.undeclared().stream()
                .filter(tool -> tool.origin().tool().equals(name))
                .findFirst();
    }

    private Optional<String> storedNameOf(String name) {
        return history.versions()
                .filter(version ->
                        version.name().equals(name) || version.storedName().equals(name))
                .map(ToolVersion::storedName)
                .findFirst();
    }

    /**
     * A declaration that is already on record keeps its stored names and key space, since operations have been hashed
     * with them.
     */
    private ToolVersion inStoredTerms(ToolVersion declared) {
        List<ToolVersion> all = history.versions()
                .filter(version -> version.storedName().equals(declared.storedName()))
                .toList();
        Optional<ToolVersion> same = all.stream()
                .filter(version -> version.application().equals(settings.application))
                .filter(declared::isDeclaredLike)
                .findFirst();
        // If there are only other applications' versions, this may be one of those applications under a new name.
        List<ToolVersion> ours = all.stream().filter(this::mayBeOurs).toList();
        return same.orElseGet(() -> all.isEmpty()
                ? declared
                : declared.following(ours.isEmpty() ? all : ours, history.current()::contains));
    }

    private boolean mayBeOurs(ToolVersion version) {
        return version.application().isEmpty() || version.application().equals(settings.application);
    }

    /** A version that is current already is being restarted or rolled back to, and was checked when it was new. */
    private void makeCurrent(ToolVersion version, String formerStoredName) {
        // Comparing whole versions is slow, and there is one for each tool.
        boolean isCurrent = history.current().stream()
                .anyMatch(each -> each.storedName().equals(version.storedName()) && each.equals(version));
        List<ToolVersion> lost = history.current().stream()
                .filter(earlier -> earlier.storedName().equals(version.storedName())
                        ? !isCurrent
                        : earlier.storedName().equals(formerStoredName))
                .filter(earlier -> mayBeOurs(earlier) && !version.recognises(earlier))
                .toList();
        lost.forEach(earlier -> refuseEdit(Origin.of(earlier), earlier.describe(), version));
        history.current().removeAll(lost);
        history.superseded().addAll(0, lost);
        if (!isCurrent) {
            history.superseded().remove(version);
            history.current().add(0, version);
        }
    }

    /**
     * The argument for {@code retire} names the new version, so it is the same for every ledger and does not cover a
     * later edit.
     */
    private void refuseEdit(Origin earlier, String was, ToolVersion now) {
        String line = now.name() + ":before-" + now.id();
        if (!settings.retired.contains(line)) {
            refusals.put(
                    earlier,
                    "The tool '" + now.name()
                            + "' has changed, so that a call which repeats an earlier operation could run"
                            + " a second time.\n  It was: " + was + "\n  It is:  " + now.describe()
                            + "\nUndo the edit or, if no earlier call will be sent again, add to the builder: retire(\""
                            + line + "\")");
        }
    }

    /** A deployment that shares no tool with this one may be another kind of worker, so it stays on record. */
    private void replaceDeployment(Set<String> tools, List<ToolVersion> newTools) {
        Deployment own = new Deployment(settings.application, List.copyOf(tools));
        List<Deployment> next = new ArrayList<>();
        for (Deployment deployment : history.deployments()) {
            List<String> others = new ArrayList<>(deployment.tools());
            boolean ours = deployment.application().equals(settings.application);
            if (ours || deployment.application().isEmpty()) {
                others.removeAll(tools);
            }
            if (ours) {
                settings.retired.forEach(
                        name -> others.remove(storedNameOf(name).orElse(name)));
                others.forEach(vanished -> newTools.forEach(tool -> refuseIfRenamed(vanished, tool)));
            }
            if (deployment.equals(own)) {
                next.add(own);
            } else if (!others.isEmpty() && (!ours || Collections.disjoint(deployment.tools(), tools))) {
                next.add(new Deployment(deployment.application(), others));
            }
        }
        if (!next.contains(own)) {
            next.add(own);
        }
        history.deployments().clear();
        history.deployments().addAll(next);
    }

    private void refuseIfRenamed(String vanished, ToolVersion appeared) {
        if (!appeared.isKeyed()) {
            return;
        }
        List<ToolVersion> versions = Stream.concat(
                        history.current().stream()
                                .filter(version -> version.storedName().equals(vanished) && mayBeOurs(version)),
                        undeclared(vanished).flatMap(tool -> SignatureSearch.find(tool, appeared, 1)).stream())
                .toList();
        if (versions.stream().noneMatch(version -> version.keyNames().equals(appeared.keyNames()))) {
            return;
        }
        String name = versions.get(0).name();
        String message = "The tool '" + name + "' is gone, and '" + appeared.name() + "' is new with the same key "
                + appeared.keyNames() + ", so it could repeat what '" + name + "' has done. Add one line:"
                + "\n  If it was renamed, to the tool: @SideEffect(formerly = \"" + name + "\")"
                + "\n  If it is gone for good, to the builder: retire(\"" + name + "\")"
                + "\n  If it is another application's, to the builder: application(\"this-application's-name\")";
        versions.forEach(version -> refusals.put(Origin.of(version), message));
    }

    private void refuseIfHidden() {
        if (refusals.isEmpty()) {
            return;
        }
        Set<String> found = new TreeSet<>();
        pages().takeWhile(page -> !refusals.isEmpty()).forEach(page -> {
            for (StoredOperation operation : page) {
                Origin origin = Origin.of(operation);
                boolean harmless = operation.intent().kind() == ToolEffect.Kind.NATURAL && !origin.keyed();
                if (refusals.containsKey(origin) && !harmless && preventsDuplicates.test(operation)) {
                    found.add(refusals.remove(origin));
                }
            }
        });
        if (!found.isEmpty()) {
            throw new IllegalArgumentException(String.join("\n\n", found));
        }
    }

    /** All operations, newest first. */
    private Stream<List<StoredOperation>> pages() {
        return Stream.iterate(
                ledger.before(null),
                page -> !page.isEmpty(),
                page -> ledger.before(page.get(page.size() - 1).id()));
    }
}
