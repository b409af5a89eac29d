package dev.belay.processor;

import com.palantir.javapoet.TypeName;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.type.TypeMirror;

/**
 * Finds the paths of one side effect's subjects. A subject that no path can reach is an error: if it were left out, two calls
 * that both act on it could be taken for independent.
 */
final class SubjectReader {
    static final String SUBJECT = Annotations.BELAY + "Subject";

    private final ArgumentTypes types;
    private final Problems problems;
    private final Set<String> paths = new LinkedHashSet<>();

    SubjectReader(ArgumentTypes types, Problems problems) {
        this.types = types;
        this.problems = problems;
    }

    void add(Element parameter, Property argument) {
        try {
            visit(argument, "", new HashSet<>());
        } catch (Unbindable e) {
            problems.add(parameter, "Cannot use a @Subject in '%s': %s.", argument.name(), e.reason());
        }
    }

    List<String> paths() {
        return List.copyOf(paths);
    }

    private void visit(Property property, String prefix, Set<TypeName> enclosing) throws Unbindable {
        boolean marked = property.annotations().has(SUBJECT);
        boolean holdsOne = types.holds(property.type(), SUBJECT);
        if ((marked || holdsOne) && property.name().contains(".")) {
            throw new Unbindable(
                    property.type(),
                    "is sent as '" + property.name() + "', and a dot separates the names in a path. Rename it");
        }
        if (marked) {
            paths.add(prefix + property.name());
        }
        if (holdsOne) {
            visitInside(property.type(), prefix + property.name() + ".", enclosing);
        }
    }

    private void visitInside(TypeMirror type, String prefix, Set<TypeName> enclosing) throws Unbindable {
        TypeMirror content = types.content(type);
        if (types.mapValues(type).isPresent()) {
            throw new Unbindable(
                    content, "has subjects in its values. Use a List of records, or remove @Subject from them");
        }
        if (types.wraps(type, SUBJECT)) {
            throw new Unbindable(
                    content,
                    "is sent as the value that it wraps. Move @Subject to the parameter or component that has this type");
        }
        if (!enclosing.add(TypeName.get(content))) {
            throw new Unbindable(
                    content,
                    "contains itself, so its subjects may lie at any depth. Take them as a flat List, or remove @Subject from it");
        }
        Optional<TypeMirror> delegate = types.delegate(type);
        if (delegate.isPresent()) {
            visitInside(delegate.get(), prefix, enclosing);
        }
        for (Property property : types.properties(type)) {
            visit(property, prefix, enclosing);
        }
        enclosing.remove(TypeName.get(content));
    }
}
