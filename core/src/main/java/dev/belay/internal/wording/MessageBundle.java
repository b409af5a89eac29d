package dev.belay.internal.wording;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.belay.Caller;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PropertyResourceBundle;
import java.util.ResourceBundle;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sentences of one language. The bundles are merged here, and not by {@code ResourceBundle.getBundle}, which would fall back
 * to the JVM's locale, and would let an application's English sentence hide Belay's German one. Thread-safe.
 */
final class MessageBundle {
    static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]+)}");

    private static final Logger LOG = LoggerFactory.getLogger(MessageBundle.class);
    private static final String APPLICATION_BUNDLE = "belay-messages";
    private static final String LABEL = "label.";
    private static final String ARGUMENT = "argument.";
    private static final String OWN_BUNDLE = "dev/belay/internal/wording/messages";
    private static final ResourceBundle.Control NAMES =
            ResourceBundle.Control.getControl(ResourceBundle.Control.FORMAT_PROPERTIES);

    /** A locale may come from a request's header, so their number is bounded. */
    private static final int MOST_LOCALES = 200;

    private static final Cache<ClassLoader, Cache<Locale, MessageBundle>> LOADED =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    private final Locale locale;
    private final Map<String, String> texts = new HashMap<>();

    /** The keys of the labels in the application's files for this language. Its base file does not count. */
    private final Set<String> translatedLabels = new TreeSet<>();

    private final Set<String> labelsWarnedOf = ConcurrentHashMap.newKeySet();

    private MessageBundle(Locale locale, ClassLoader application) {
        this.locale = locale;
        ClassLoader own = MessageBundle.class.getClassLoader();
        Set<String> unknown = new TreeSet<>();
        Set<String> known = new HashSet<>();
        for (Locale candidate : NAMES.getCandidateLocales(APPLICATION_BUNDLE, locale)) {
            for (ClassLoader loader : List.of(application, own)) {
                for (String key : add(loader, NAMES.toBundleName(APPLICATION_BUNDLE, candidate))) {
                    if (!key.startsWith(LABEL) && !key.startsWith(ARGUMENT)) {
                        unknown.add(key);
                    } else if (key.startsWith(LABEL) && !candidate.equals(Locale.ROOT)) {
                        translatedLabels.add(key);
                    }
                }
            }
            known.addAll(add(own, NAMES.toBundleName(OWN_BUNDLE, candidate)));
        }
        unknown.removeAll(known);
        if (!unknown.isEmpty()) {
            LOG.warn(
                    "{} has keys that Belay does not know, and ignores: {}. Check their spelling.",
                    APPLICATION_BUNDLE,
                    unknown);
        }
    }

    static MessageBundle of(Caller caller) {
        ClassLoader loader = Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), MessageBundle.class.getClassLoader());
        return LOADED.get(
                        loader,
                        unused -> Caffeine.newBuilder()
                                .maximumSize(MOST_LOCALES)
                                .executor(Runnable::run)
                                .build())
                .get(caller.locale().orElse(Locale.ROOT), locale -> new MessageBundle(locale, loader));
    }

    /** Adds the texts of a file, if there is one, unless their keys are taken. Returns all its keys. */
    private Set<String> add(ClassLoader loader, String bundleName) {
        try (InputStream file = loader.getResourceAsStream(bundleName + ".properties")) {
            if (file != null) {
                ResourceBundle bundle = new PropertyResourceBundle(file);
                bundle.keySet().forEach(key -> texts.putIfAbsent(key, bundle.getString(key)));
                return bundle.keySet();
            }
        } catch (IOException | IllegalArgumentException e) {
            // The user must still hear what happened, if need be in the standard words.
            LOG.warn("{}.properties cannot be read, and is left out: {}", bundleName, e.getMessage());
        }
        return Set.of();
    }

    /**
     * The application's template for a tool's label. A key that names no tool cannot be refused, since the bundle may
     * also serve other tools. So a misspelt key shows as a tool that lacks a translation.
     */
    Optional<String> label(String tool) {
        String key = LABEL + tool;
        if (!translatedLabels.isEmpty() && !translatedLabels.contains(key) && labelsWarnedOf.add(key)) {
            LOG.warn(
                    "{} for {} has no {}, so that action is named untranslated. Add the key, or correct one of {}.",
                    APPLICATION_BUNDLE,
                    locale.getLanguage(),
                    key,
                    translatedLabels);
        }
        return Optional.ofNullable(texts.get(key));
    }

    /** The application's name for an argument. */
    Optional<String> argumentName(String property) {
        return Optional.ofNullable(texts.get(ARGUMENT + property));
    }

    String get(String key) {
        return Objects.requireNonNull(texts.get(key), key);
    }

    /** The sentence with these values in its placeholders. Braces in a value are left alone. */
    String get(String key, Map<String, String> values) {
        return PLACEHOLDER
                .matcher(get(key))
                .replaceAll(found -> Matcher.quoteReplacement(values.getOrDefault(found.group(1), found.group())));
    }
}
