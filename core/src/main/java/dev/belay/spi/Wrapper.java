package dev.belay.spi;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a class that Belay's processor wrote. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Wrapper {
    /** The tool class. */
    Class<?> of();

    /** Its parameters' names, which its class file may lack, for the processor to read when it wraps a subclass. */
    String[] signatures() default {};
}
