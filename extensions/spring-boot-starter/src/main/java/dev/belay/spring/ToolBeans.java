package dev.belay.spring;

import dev.belay.Belay;
import java.lang.reflect.Proxy;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Finds the beans that have tools. It goes by their types, so that no other bean is created early. */
final class ToolBeans implements SmartInitializingSingleton {
    private static final Set<String> WEB_SCOPES = Set.of("request", "session", "websocket");

    private final ConfigurableListableBeanFactory beans;

    /** The names that need no second look: those excluded, and those found. */
    private final Set<String> known;

    ToolBeans(ConfigurableListableBeanFactory beans, Set<String> excluded) {
        this.beans = beans;
        this.known = new HashSet<>(excluded);
    }

    /** The beans as the application sees them, so that a proxy's advice runs. */
    List<Object> find() {
        List<String> names = newNames();
        known.addAll(names);
        names.forEach(this::requireLastingScope);
        return names.stream().map(beans::getBean).toList();
    }

    /** A tool that a bean's declared type hid would otherwise be missing or not by the order of creation. */
    @Override
    public void afterSingletonsInstantiated() {
        beans.getBean(Belay.class);
        List<String> missed = newNames();
        if (!missed.isEmpty()) {
            throw new IllegalStateException("The beans " + missed + " have tools that their declared types do not show."
                    + " Make each @Bean method return the tool class, or name the bean in belay.excluded-beans.");
        }
    }

    private List<String> newNames() {
        return Stream.of(beans.getBeanNamesForType(Object.class, true, false))
                .filter(name -> !known.contains(name) && !ScopedProxyUtils.isScopedTarget(name))
                .filter(name -> hasTools(beans, name))
                .toList();
    }

    static boolean hasTools(ConfigurableListableBeanFactory beans, String name) {
        Class<?> type = beans.getType(name, false);
        if (type != null && Proxy.isProxyClass(type) && beans.containsSingleton(name)) {
            // It shows only interfaces. If the tools are on the class behind it, core says so and names the fix.
            return Belay.hasTools(type) || Belay.hasTools(AopProxyUtils.ultimateTargetClass(beans.getBean(name)));
        }
        return type != null && Belay.hasTools(type);
    }

    private void requireLastingScope(String name) {
        for (String each : List.of(name, ScopedProxyUtils.getTargetBeanName(name))) {
            String scope = beans.containsBeanDefinition(each)
                    ? beans.getBeanDefinition(each).getScope()
                    : null;
            if (scope != null && WEB_SCOPES.contains(scope)) {
                throw new IllegalStateException("The tool bean '" + name + "' has the scope '" + scope
                        + "', but tools also run on approval and in recovery, where there is none. Make it a singleton,"
                        + " and take the user from Attempt.caller().");
            }
        }
    }
}
