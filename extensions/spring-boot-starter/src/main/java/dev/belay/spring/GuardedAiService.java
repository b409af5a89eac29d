package dev.belay.spring;

import dev.belay.Belay;
import dev.belay.langchain4j.BelayAiServices;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.PropertyValue;
import org.springframework.beans.PropertyValues;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.SmartFactoryBean;
import org.springframework.beans.factory.config.BeanReference;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.MethodInvoker;

/** Takes the place of the factory of an {@code @AiService}, and builds the service through Belay from the same beans. */
final class GuardedAiService implements SmartFactoryBean<Object> {
    static final String PLAIN_FACTORY = "dev.langchain4j.service.spring.AiServiceFactory";

    private final FactoryBean<?> plain;
    private final PropertyValues wiring;
    private final ConfigurableListableBeanFactory beans;

    private GuardedAiService(FactoryBean<?> plain, PropertyValues wiring, ConfigurableListableBeanFactory beans) {
        this.plain = plain;
        this.wiring = wiring;
        this.beans = beans;
    }

    /** The bean itself, unless it is such a factory and has any of Belay's tools. */
    static Object inPlaceOf(Object bean, String name, ConfigurableListableBeanFactory beans) {
        if (!bean.getClass().getName().equals(PLAIN_FACTORY)) {
            return bean;
        }
        PropertyValues wiring = beans.getMergedBeanDefinition(name).getPropertyValues();
        Set<String> excluded = beans.getBean(BelayProperties.class).excludedBeans();
        return belaysToolsIn(wiring, excluded, beans).isEmpty()
                ? bean
                : new GuardedAiService((FactoryBean<?>) bean, wiring, beans);
    }

    static List<String> belaysToolsIn(
            PropertyValues wiring, Set<String> excluded, ConfigurableListableBeanFactory beans) {
        PropertyValue tools = wiring.getPropertyValue("tools");
        if (tools == null || !(tools.getValue() instanceof List<?> wired)) {
            return List.of();
        }
        return wired.stream()
                .filter(BeanReference.class::isInstance)
                .map(tool -> ((BeanReference) tool).getBeanName())
                .filter(name -> !excluded.contains(name) && ToolBeans.hasTools(beans, name))
                .toList();
    }

    @Override
    public Object getObject() throws ReflectiveOperationException {
        BelayAiServices<?> builder = BelayAiServices.builder(getObjectType(), beans.getBean(Belay.class));
        DirectFieldAccessor wired = new DirectFieldAccessor(plain);
        // Each property is named after an option of the builder, so those of a later starter are passed on too.
        for (PropertyValue property : wiring) {
            String option = property.getName();
            Object value = Objects.requireNonNull(wired.getPropertyValue(option), option);
            if (option.equals("tools")) {
                builder.tools(((List<?>) value).toArray());
            } else if (!option.equals("contentRetriever") || !wiring.contains("retrievalAugmentor")) {
                set(builder, option, value);
            }
        }
        beans.getBeanProvider(AiServiceCustomizer.class)
                .orderedStream()
                .forEach(customizer -> customizer.customize(getObjectType(), builder));
        return builder.build();
    }

    private void set(BelayAiServices<?> builder, String option, Object value) throws ReflectiveOperationException {
        MethodInvoker setter = new MethodInvoker();
        setter.setTargetObject(builder);
        setter.setTargetMethod(option);
        setter.setArguments(value);
        try {
            setter.prepare();
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(
                    "Belay does not know the option '" + option + "' of the @AiService "
                            + getObjectType().getName() + ". Build it in a @Bean method with BelayAiServices.",
                    e);
        }
        setter.invoke();
    }

    @Override
    public Class<?> getObjectType() {
        return Objects.requireNonNull(plain.getObjectType());
    }

    /** So that a tool which cannot be guarded stops start-up, and not the first request. */
    @Override
    public boolean isEagerInit() {
        return true;
    }
}
