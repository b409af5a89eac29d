package dev.belay.internal.release;

import dev.belay.internal.Hashes;
import dev.belay.internal.arguments.ParameterSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Works out the version that recorded an operation of format 1, which has only a hash of its tool's parameters. It takes back
 * compatible edits from the present declaration until the hash agrees.
 */
final class SignatureSearch {
    private SignatureSearch() {}

    /** Keys and defaults are no part of a signature, so they are taken to be the present ones. */
    static Optional<ToolVersion> find(ToolHistory.Undeclared tool, ToolVersion present, int mostEdits) {
        ToolHistory.Origin origin = tool.origin();
        if (origin.keyed() && !present.isKeyed()) {
            return Optional.empty();
        }
        List<ParameterSpec> specs = present.specs().stream()
                .map(spec -> with(spec, spec.name(), spec.type(), spec.required(), spec.key() && origin.keyed()))
                .toList();
        List<String> lostNames = new ArrayList<>(tool.arguments());
        specs.forEach(spec -> lostNames.remove(spec.name()));
        Optional<List<ParameterSpec>> found = origin.signature().equals(present.signature())
                ? Optional.of(specs)
                : earlier(specs, 0, mostEdits, lostNames)
                        .filter(each -> hasSignature(each, origin.signature()))
                        .findFirst();
        return found.map(each -> ToolVersion.first("", origin.tool(), origin.signature(), each));
    }

    /** These parameters, and what they could have been before edits to those from a position on. */
    private static Stream<List<ParameterSpec>> earlier(
            List<ParameterSpec> specs, int from, int edits, List<String> lostNames) {
        Stream<List<ParameterSpec>> edited = IntStream.range(from, edits == 0 ? from : specs.size())
                .boxed()
                .flatMap(at -> before(specs.get(at), lostNames).stream().flatMap(replacement -> {
                    List<ParameterSpec> copy = new ArrayList<>(specs);
                    copy.remove((int) at);
                    copy.addAll(at, replacement);
                    return earlier(copy, at + replacement.size(), edits - 1, lostNames);
                }));
        return Stream.concat(Stream.of(specs), edited);
    }

    /** Each choice is one parameter, or none if it has been added since. */
    private static List<List<ParameterSpec>> before(ParameterSpec spec, List<String> lostNames) {
        List<List<ParameterSpec>> choices = new ArrayList<>();
        if (!spec.required()) {
            choices.add(List.of());
            choices.add(List.of(with(spec, spec.name(), spec.type(), true, spec.key())));
        }
        List<String> types = ParameterVersion.narrowerThan(spec.type());
        types.forEach(type -> choices.add(List.of(with(spec, spec.name(), type, spec.required(), spec.key()))));
        if (spec.key() && lostNames.size() == 1) {
            Stream.concat(Stream.of(spec.type()), types.stream())
                    .forEach(type -> choices.add(List.of(with(spec, lostNames.get(0), type, spec.required(), true))));
        }
        return choices;
    }

    private static ParameterSpec with(ParameterSpec spec, String name, String type, boolean required, boolean key) {
        return required
                ? new ParameterSpec(name, type, true, key, spec.rawJson(), null, null)
                : new ParameterSpec(name, type, false, key, spec.rawJson(), spec.byDefault(), spec.whenAbsent());
    }

    /** This is the text that format 1 hashed, unless a record's type occurs in two parameters. */
    private static boolean hasSignature(List<ParameterSpec> specs, String signature) {
        String text = specs.stream()
                .sorted(Comparator.comparing(ParameterSpec::name))
                .map(spec -> spec.name() + (spec.required() ? ":" : "?:") + spec.type() + ";")
                .collect(Collectors.joining("", "{", "}"));
        return signature.equals(Hashes.brief(text)) || signature.equals(Hashes.brief(text + "+memoryId"));
    }
}
