package dev.belay.spring;

import dev.belay.Belay;
import dev.belay.Breaker;
import dev.belay.LedgerOptions;
import dev.belay.Policy;
import dev.belay.Timing;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code belay.*} properties. One that is left out keeps Belay's default, and one that is misspelt is an error.
 * Immutable.
 *
 * @param enabled Whether to configure Belay.
 * @param ledger Path of the SQLite file that holds the ledger. Without it, the application's DataSource is used if it is PostgreSQL.
 * @param dataSource Name of the PostgreSQL DataSource bean that holds the ledger.
 * @param ledgerOptions How the ledger is opened.
 * @param excludedBeans Names of beans whose tools Belay should leave alone.
 * @param policy Policy of every tool.
 * @param tools Changes to that policy, by the tool's exact name.
 * @param rejectOn Exceptions that any tool throws only before it has changed anything. The model sees their messages.
 * @param explainRefusalsOf Dependencies whose explanation of a 4xx response the model may see.
 * @param modelPolicy Policy of requests to models. Its default deadline is 10 minutes.
 * @param budget What one task may spend.
 * @param breaker Breaker of every dependency.
 * @param breakers Changes to that breaker, by the dependency's name.
 * @param limits Limits, by the dependency's name.
 * @param caps Ceilings on side effects, each under a name of your choice.
 * @param maxHungCalls How many calls to one dependency may outlive their deadline before new ones are refused. The default is 64.
 * @param timing Durations in an operation's life. Give all workers of a ledger the same.
 * @param defaultOwner Who answers for the operations of tools that name no owner. The default is "operators".
 * @param application Tells this application's releases from those of others that share its ledger. By default it has no name.
 * @param retire Tools that are gone for good, or the text that start-up gave for a tool's earlier versions.
 * @param backgroundRecovery Whether this process runs recovery. If it does not, another must.
 * @param console The operator's console.
 */
@ConfigurationProperties(prefix = "belay", ignoreUnknownFields = false)
record BelayProperties(
        @DefaultValue("true") boolean enabled,
        @Nullable String ledger,
        @Nullable String dataSource,
        @DefaultValue LedgerProperties ledgerOptions,
        @DefaultValue Set<String> excludedBeans,
        @DefaultValue @NestedConfigurationProperty PolicyProperties policy,
        @DefaultValue Map<String, PolicyProperties> tools,
        @DefaultValue List<Class<? extends Throwable>> rejectOn,
        @DefaultValue List<String> explainRefusalsOf,
        @DefaultValue @NestedConfigurationProperty PolicyProperties modelPolicy,
        @DefaultValue @NestedConfigurationProperty BudgetProperties budget,
        @DefaultValue @NestedConfigurationProperty BreakerProperties breaker,
        @DefaultValue Map<String, BreakerProperties> breakers,
        @DefaultValue Map<String, LimitsProperties> limits,
        @DefaultValue Map<String, CapProperties> caps,
        @Nullable Integer maxHungCalls,
        @DefaultValue Map<Timing, Duration> timing,
        @Nullable String defaultOwner,
        @Nullable String application,
        @DefaultValue List<String> retire,
        @DefaultValue("true") boolean backgroundRecovery,
        @DefaultValue ConsoleProperties console) {

    void applyTo(Belay.Builder builder) {
        Policy common = named("policy", () -> policy.over(Policy.defaults()));
        builder.policy(common);
        tools.forEach((tool, own) -> builder.policy(tool, named("tools." + tool, () -> own.over(common))));
        rejectOn.forEach(type -> named("reject-on", () -> builder.rejectOn(exception(type))));
        explainRefusalsOf.forEach(builder::explainRefusalsOf);
        builder.modelPolicy(named("model-policy", () -> modelPolicy.over(Policy.modelDefaults())));
        builder.budget(named("budget", budget::toBudget));
        Breaker usual = named("breaker", () -> breaker.over(Breaker.defaults()));
        builder.breaker(usual);
        breakers.forEach((name, own) -> builder.breaker(name, named("breakers." + name, () -> own.over(usual))));
        limits.forEach((name, own) -> builder.limits(name, named("limits." + name, own::toLimits)));
        caps.forEach((name, cap) -> named("caps." + name, () -> cap.addTo(builder)));
        named("max-hung-calls", () -> ifSet(builder, maxHungCalls, Belay.Builder::maxHungCalls));
        timing.forEach(builder::timing);
        if (defaultOwner != null) {
            builder.defaultOwner(defaultOwner);
        }
        named("application", () -> ifSet(builder, application, Belay.Builder::application));
        retire.forEach(builder::retire);
        if (!backgroundRecovery) {
            builder.withoutBackgroundRecovery();
        }
    }

    /** Adds the property's name to a refusal that only {@code build()} could make, since it needs the tools. */
    IllegalArgumentException naming(IllegalArgumentException refusal) {
        String message = String.valueOf(refusal.getMessage());
        List<String> suspects = new ArrayList<>();
        if (explainRefusalsOf.stream().anyMatch(name -> message.contains("\"" + name + "\" in explainRefusalsOf"))) {
            suspects.add("belay.explain-refusals-of");
        }
        caps.forEach((name, cap) -> {
            if (message.contains("cap(\"" + cap.tool() + "\"")) {
                suspects.add("belay.caps." + name);
            }
        });
        return suspects.isEmpty()
                ? refusal
                : new IllegalArgumentException(String.join(" or ", suspects) + ": " + message, refusal);
    }

    /** Spring binds any class's name, whatever the bound of the property's type. */
    private static Class<? extends Throwable> exception(Class<?> type) {
        if (!Throwable.class.isAssignableFrom(type)) {
            throw new IllegalArgumentException(type.getName() + " is not an exception");
        }
        return type.asSubclass(Throwable.class);
    }

    private static <T> T named(String property, Supplier<T> setting) {
        try {
            return setting.get();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("belay." + property + ": " + e.getMessage(), e);
        }
    }

    /** Changes a setting only if its property is present. */
    static <T, V> T ifSet(T settings, @Nullable V value, BiFunction<T, V, T> with) {
        return value == null ? settings : with.apply(settings, value);
    }

    /**
     * The {@link LedgerOptions}.
     *
     * @param schema PostgreSQL schema of the ledger. The default is "belay".
     * @param migrate Whether Belay creates and upgrades its tables.
     * @param mustExist Whether a missing ledger is an error.
     * @param timeout Longest wait for a lock or a statement. The default is 10 seconds.
     */
    record LedgerProperties(
            @Nullable String schema,
            @DefaultValue("true") boolean migrate,
            boolean mustExist,
            @Nullable Duration timeout) {
        LedgerOptions toOptions() {
            LedgerOptions options = ifSet(LedgerOptions.defaults(), schema, LedgerOptions::withSchema);
            options = ifSet(options, timeout, LedgerOptions::withTimeout);
            options = migrate ? options : options.withoutMigrations();
            return mustExist ? options.mustExist() : options;
        }
    }

    /**
     * Where the console is, and who may use it.
     *
     * @param enabled Whether to mount the console in the application's web server. It needs belay-console.
     * @param path Path of the console.
     * @param publicUrl Address by which browsers reach the console. Without it, only loopback's names are accepted.
     * @param operatorRole Role of those who may act on operations.
     * @param viewerRole Role of those who may only see them.
     */
    record ConsoleProperties(
            boolean enabled,
            @DefaultValue("/belay") String path,
            @Nullable URI publicUrl,
            @DefaultValue("BELAY_OPERATOR") String operatorRole,
            @DefaultValue("BELAY_VIEWER") String viewerRole) {
        ConsoleProperties {
            if (!path.matches("(/[\\w.~-]+)+/?")) {
                throw new IllegalArgumentException("belay.console.path must be like /belay, but is " + path);
            }
        }
    }
}
