package dev.belay.springai;

import dev.belay.annotations.Idempotent;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.SideEffect;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.model.tool.ToolCallingManager;
import org.springframework.ai.model.tool.ToolExecutionResult;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.method.MethodToolCallback;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Makes each {@code ChatModel} bean refuse a request that would run one of Belay's tools unguarded.
 *
 * <p>Whoever sends a request, the model asks its {@code ToolCallingManager} for the tools' definitions. That manager is
 * replaced inside the bean. A proxy would change the bean's type, because Spring AI's models are final, and the
 * application's manager bean does not reach a model that was built by hand.
 */
final class UnguardedRequests implements BeanPostProcessor {
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        Class<?> type = bean.getClass();
        // The fields of a record or a lambda cannot be set.
        if (bean instanceof ChatModel && !type.isRecord() && !type.isHidden()) {
            ReflectionUtils.doWithFields(type, field -> addCheck(bean, field), UnguardedRequests::holdsManager);
        }
        return bean;
    }

    private static boolean holdsManager(Field field) {
        return field.getType() == ToolCallingManager.class && !Modifier.isStatic(field.getModifiers());
    }

    private static void addCheck(Object model, Field field) throws IllegalAccessException {
        ReflectionUtils.makeAccessible(field);
        if (field.get(model) instanceof ToolCallingManager manager) {
            field.set(model, new Checked(manager));
        }
    }

    /** The advisor has replaced a guarded request's callbacks with its own, so any method that is left would run directly. */
    private record Checked(ToolCallingManager manager) implements ToolCallingManager {
        @Override
        public List<ToolDefinition> resolveToolDefinitions(ToolCallingChatOptions options) {
            for (ToolCallback tool : Objects.requireNonNullElse(options.getToolCallbacks(), List.<ToolCallback>of())) {
                if (tool instanceof MethodToolCallback && declaresEffect(tool)) {
                    throw new IllegalStateException("The tool '"
                            + tool.getToolDefinition().name()
                            + "' is declared for Belay, but this request would run it unguarded, with no ledger and no"
                            + " approval. Use the injected ChatClient.Builder, or inject BelayAdvisor and give your"
                            + " builder defaultAdvisors(advisor.withSenderCheck()).");
                }
            }
            return manager.resolveToolDefinitions(options);
        }

        @Override
        public ToolExecutionResult executeToolCalls(Prompt prompt, ChatResponse response) {
            return manager.executeToolCalls(prompt, response);
        }

        private static boolean declaresEffect(ToolCallback tool) {
            // Spring AI shows the method in no other way.
            return new DirectFieldAccessor(tool).getPropertyValue("toolMethod") instanceof Method method
                    && Stream.of(SideEffect.class, Idempotent.class, ReadOnly.class)
                            .anyMatch(effect -> AnnotatedElementUtils.hasAnnotation(method, effect));
        }
    }
}
