package dev.belay.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Authorizer;
import dev.belay.Belay;
import dev.belay.BelayEvent;
import dev.belay.BelayListener;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.FailureClassifier;
import dev.belay.Policy;
import dev.belay.annotations.ReadOnly;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.service.spring.AiService;
import dev.langchain4j.spring.LangChain4jAutoConfig;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.context.support.SimpleThreadScope;

class BeansTest {
    @TempDir
    Path directory;

    @Test
    void classifiersListenersAndCustomizersAreFound() {
        Till till = new Till();
        till.work = () -> {
            throw new ArithmeticException();
        };
        List<BelayEvent> events = new CopyOnWriteArrayList<>();
        Apps.withLedgerIn(directory)
                .withPropertyValues("belay.policy.max-attempts=5", "belay.policy.backoff-base=1ms")
                .withBean(Till.class, () -> till)
                .withBean(
                        FailureClassifier.class,
                        () -> (error, context) -> Optional.of(Failure.notApplied(FailureClass.TRANSIENT)))
                .withBean(BelayListener.class, () -> events::add)
                .withBean(
                        BelayCustomizer.class,
                        () -> builder -> builder.policy(Policy.defaults().withMaxAttempts(1)))
                .run(context -> {
                    assertThat(Apps.pay(context).failureClass()).contains(FailureClass.TRANSIENT);
                    assertThat(till.attempts).hasValue(1);
                });
        assertThat(events).isNotEmpty();
    }

    @Test
    void theAuthorizerDecidesAndTwoAreAnError() {
        var one = Apps.withLedgerIn(directory)
                .withBean(Till.class)
                .withBean("nobody", Authorizer.class, () -> (caller, tool, scopes) -> false);

        one.run(context -> {
            assertThat(Apps.pay(context).failureClass()).contains(FailureClass.DENIED);
            assertThat(context.getBean(Till.class).attempts).hasValue(0);
        });
        one.withBean("anybody", Authorizer.class, () -> (caller, tool, scopes) -> true)
                .run(context -> assertThat(context).getFailure().hasMessageContainingAll("nobody", "anybody"));
    }

    record Controller(Belay belay) {}

    record Auditor(ObjectProvider<Belay> belay) {
        @Tool("Count the tools")
        @ReadOnly
        public int countTools() {
            return belay.getObject().tools().size();
        }
    }

    @Test
    void theSearchMakesNoCycleAndWakesNoLazyBean() {
        AtomicBoolean woken = new AtomicBoolean();
        Apps.bare()
                .withBean(Controller.class)
                .withBean(Auditor.class)
                .withBean("sleeper", Boolean.class, () -> woken.getAndSet(true), bean -> bean.setLazyInit(true))
                .withBean(Catalogue.class, Catalogue::new, bean -> bean.setLazyInit(true))
                .run(context -> assertThat(
                                Apps.call(context, "countTools", "{}").output())
                        .contains("2"));
        assertThat(woken).isFalse();
    }

    @Configuration(proxyBeanMethods = false)
    static class Hidden {
        @Bean
        Runnable catalogue(Belay belay) {
            return new Catalogue();
        }
    }

    @Test
    void toolsThatADeclaredTypeHidesAreAnErrorUnlessExcluded() {
        var hidden = Apps.bare().withUserConfiguration(Hidden.class);

        hidden.run(context ->
                assertThat(context).getFailure().hasMessageContainingAll("[catalogue]", "return the tool class"));
        hidden.withPropertyValues("belay.excluded-beans=catalogue")
                .run(context -> assertThat(context.getBean(Belay.class).tools()).isEmpty());
    }

    interface Stock {
        @Tool("Count the stock")
        @ReadOnly
        int countStock();
    }

    @Test
    void aJdkProxyServesItsInterfacesToolsAndMayNotHideOthers() {
        Stock stock = () -> 12;
        Apps.bare()
                .withBean(Stock.class, () -> (Stock) new ProxyFactory(stock).getProxy())
                .run(context -> assertThat(
                                Apps.call(context, "countStock", "{}").output())
                        .contains("12"));
        Apps.bare()
                .withBean(Runnable.class, () -> (Runnable) new ProxyFactory(new Catalogue()).getProxy())
                .run(context -> assertThat(context).getFailure().hasMessageContaining("use a subclass proxy"));
    }

    @Configuration(proxyBeanMethods = false)
    static class PerRequest {
        @Bean
        @Scope(value = "request", proxyMode = ScopedProxyMode.TARGET_CLASS)
        Catalogue catalogue() {
            return new Catalogue();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class PerThread {
        @Bean
        @Scope(value = "thread", proxyMode = ScopedProxyMode.TARGET_CLASS)
        Catalogue catalogue() {
            return new Catalogue();
        }
    }

    @Test
    void aScopedToolIsRegisteredOnceButMayNotBelongToARequest() {
        Apps.bare()
                .withInitializer(context -> context.getBeanFactory().registerScope("thread", new SimpleThreadScope()))
                .withUserConfiguration(PerThread.class)
                .run(context -> assertThat(
                                Apps.call(context, "countItems", "{}").output())
                        .contains("3"));
        Apps.bare()
                .withUserConfiguration(PerRequest.class)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("has the scope 'request'"));
    }

    @AiService
    interface Declared {
        String chat(String message);
    }

    @AutoConfigurationPackage
    @ImportAutoConfiguration(LangChain4jAutoConfig.class)
    static class Declarative {}

    @Test
    void anAiServiceMayNotHaveBelaysToolsUnlessItIsGuarded() {
        var declarative = Apps.bare()
                .withUserConfiguration(Declarative.class)
                .withBean("model", ChatModel.class, () -> new ChatModel() {})
                .withBean("catalogue", Catalogue.class);

        declarative.run(
                context -> assertThat(context).getFailure().hasMessageContaining("would call [catalogue] unguarded"));
        declarative
                .withBean(Belay.class, () -> Belay.builder().build())
                .run(context -> assertThat(context).getFailure().hasMessageContaining("unguarded"));
        declarative
                .withPropertyValues("belay.excluded-beans=catalogue")
                .run(context -> assertThat(context).hasSingleBean(Belay.class));
    }

    @Test
    void itStepsAsideWhenDisabledOrGivenABelay() {
        Apps.bare()
                .withPropertyValues("belay.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(Belay.class));
        Apps.bare()
                .withBean(Till.class)
                .withBean(Belay.class, () -> Belay.builder().build())
                .run(context -> assertThat(context.getBean(Belay.class).tools()).isEmpty());
    }

    @Test
    void theConsoleIsAskedForByNameWhenItsJarIsMissing() {
        Apps.bare()
                .withClassLoader(new FilteredClassLoader("dev.belay.console"))
                .withPropertyValues("belay.console.enabled=true")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("dev.belay:belay-console"));
    }

    @Test
    void spansGoToTheApplicationsOpenTelemetry() {
        InMemorySpanExporter spans = InMemorySpanExporter.create();
        SdkTracerProvider tracer = SdkTracerProvider.builder()
                .addSpanProcessor(SimpleSpanProcessor.create(spans))
                .build();
        Apps.bare()
                .withBean(Catalogue.class)
                .withBean(
                        OpenTelemetry.class,
                        () -> OpenTelemetrySdk.builder()
                                .setTracerProvider(tracer)
                                .build())
                .run(context -> {
                    Apps.call(context, "countItems", "{}");
                    assertThat(spans.getFinishedSpanItems())
                            .anyMatch(span -> span.getName().contains("countItems"));
                });
    }
}
