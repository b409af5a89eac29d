package dev.belay.processor;

import java.util.Optional;
import javax.lang.model.type.TypeMirror;

/** One named value in a schema: a tool's parameter, a record's component or a bean's property. The model knows it as {@code name}. */
record Property(
        String name,
        String javaName,
        TypeMirror type,
        Annotations annotations,
        boolean required,
        Optional<String> description) {}
