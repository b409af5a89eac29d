package dev.belay.internal.arguments.validation;

import dev.belay.spi.ToolDefinition;
import jakarta.validation.ParameterNameProvider;
import jakarta.validation.Validation;
import jakarta.validation.Validator;
import jakarta.validation.ValidatorFactory;
import jakarta.validation.valueextraction.ExtractedValue;
import jakarta.validation.valueextraction.ValueExtractor;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.hibernate.validator.HibernateValidator;
import org.hibernate.validator.HibernateValidatorFactory;
import org.jspecify.annotations.Nullable;

/** Sets the application's validator up for tools, or starts Hibernate Validator when a tool first needs it. Thread-safe. */
public final class Validators implements AutoCloseable {
    private final boolean belongsToApplication;
    private @Nullable Validator validator;
    private @Nullable ValidatorFactory ownFactory;

    public Validators(@Nullable Validator validator) {
        this.belongsToApplication = validator != null;
        // Spring's validator is also its factory, and so can be set up for tools like Belay's own.
        this.validator = validator instanceof ValidatorFactory factory ? forTools(factory) : validator;
    }

    /** Whether these classes may have constraints. The application's validator can have some that no annotation shows. */
    boolean mayConstrain(List<Class<?>> classes) {
        return belongsToApplication || classes.stream().anyMatch(DeclaredConstraints::anyIn);
    }

    /**
     * Has another thread read a tool's constraints into the validator's cache. The application's validator is left alone,
     * since it may need a container that is locked while it starts.
     */
    public void preload(ToolDefinition tool, Executor elsewhere) {
        if (belongsToApplication || tool.method().isEmpty()) {
            return;
        }
        elsewhere.execute(() -> Stream.concat(
                        Stream.of(tool.target().orElseThrow().getClass()),
                        Stream.of(tool.method().orElseThrow().getAnnotatedParameterTypes())
                                .flatMap(UncheckedConstraints::classesIn))
                .filter(DeclaredConstraints::anyIn)
                .forEach(type -> get().getConstraintsForClass(type)));
    }

    public synchronized Validator get() {
        if (validator == null) {
            ownFactory = Validation.byProvider(HibernateValidator.class)
                    .providerResolver(() -> List.of(new HibernateValidator()))
                    .configure()
                    .ignoreXmlConfiguration()
                    .messageInterpolator(new EnglishMessages())
                    .buildValidatorFactory();
            validator = forTools(ownFactory);
        }
        return validator;
    }

    private static Validator forTools(ValidatorFactory factory) {
        return factory.unwrap(HibernateValidatorFactory.class)
                .usingContext()
                .addValueExtractor(new Awaited())
                .parameterNameProvider(new CachedNames(factory.getParameterNameProvider(), new ConcurrentHashMap<>()))
                .enableTraversableResolverResultCache(false)
                // An interface's method may be the tool while its implementation holds the constraints.
                .allowOverridingMethodAlterParameterConstraint(true)
                .allowParallelMethodsDefineParameterConstraints(true)
                .allowMultipleCascadedValidationOnReturnValues(true)
                .getValidator();
    }

    /** Closes the validator that this started. The application's own is left open. */
    @Override
    public synchronized void close() {
        if (ownFactory != null) {
            ownFactory.close();
        }
    }

    /** Lets a tool that returns a future put constraints on its value. */
    private static final class Awaited implements ValueExtractor<CompletionStage<@ExtractedValue ?>> {
        @Override
        public void extractValues(CompletionStage<?> stage, ValueReceiver receiver) {
            receiver.value(null, stage.toCompletableFuture().getNow(null));
        }
    }

    /** The validator would otherwise look a method's parameter names up for every call. */
    private record CachedNames(ParameterNameProvider source, Map<Method, List<String>> names)
            implements ParameterNameProvider {
        @Override
        public List<String> getParameterNames(Constructor<?> constructor) {
            return source.getParameterNames(constructor);
        }

        @Override
        public List<String> getParameterNames(Method method) {
            List<String> known = names.get(method);
            return known != null ? known : names.computeIfAbsent(method, source::getParameterNames);
        }
    }
}
