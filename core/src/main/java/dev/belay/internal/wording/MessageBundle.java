package dev.belay.internal.wording;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.belay.Caller;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PropertyResourceBundle;
import java.util.ResourceBundle;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sentences of one language. The bundles are merged here, and not by {@code ResourceBundle.getBundle}, which would fall back
 * to the JVM's locale, and would let an application's English sentence hide Belay's German one. Immutable.
 */
final class MessageBundle {
    static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]+)}");

    private static final Logger LOG = LoggerFactory.getLogger(MessageBundle.class);
    private static final String APPLICATION_BUNDLE = "belay-messages";
    private static final String OWN_BUNDLE = "dev/belay/internal/wording/messages";
    private static final ResourceBundle.Control NAMES =
            ResourceBundle.Control.getControl(ResourceBundle.Control.FORMAT_PROPERTIES);

    /** A locale may come from a request's header, so their number is bounded. */
    private static final int MOST_LOCALES = 200;

    private static final Cache<ClassLoader, Cache<Locale, MessageBundle>> LOADED =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    private final Map<String, String> texts = new HashMap<>();

    private MessageBundle(Locale locale, ClassLoader application) {
        ClassLoader own = MessageBundle.class.getClassLoader();
        for (Locale candidate : NAMES.getCandidateLocales(APPLICATION_BUNDLE, locale)) {
            for (ClassLoader loader : List.of(application, own)) {
                add(loader, NAMES.toBundleName(APPLICATION_BUNDLE, candidate));
            }
            add(own, NAMES.toBundleName(OWN_BUNDLE, candidate));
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

    private void add(ClassLoader loader, String bundleName) {
        try (InputStream file = loader.getResourceAsStream(bundleName + ".properties")) {
            if (file != null) {
                ResourceBundle bundle = new PropertyResourceBundle(file);
                bundle.keySet().forEach(key -> texts.putIfAbsent(key, bundle.getString(key)));
            }
        } catch (IOException | IllegalArgumentException e) {
            // The user must still hear what happened, if need be in the standard words.
            LOG.warn("{}.properties cannot be read, and is left out: {}", bundleName, e.getMessage());
        }
    }

    Optional<String> find(String key) {
        return Optional.ofNullable(texts.get(key));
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
