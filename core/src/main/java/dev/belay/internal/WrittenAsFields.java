package dev.belay.internal;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonAutoDetect;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Has Jackson write a value type as it would a record. Jackson's own annotation, put on a public type, would make javac warn
 * in a module that does not read Jackson.
 */
@JacksonAnnotationsInside
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
@Retention(RetentionPolicy.RUNTIME)
public @interface WrittenAsFields {}
