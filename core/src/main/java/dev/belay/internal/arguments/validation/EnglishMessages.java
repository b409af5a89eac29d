package dev.belay.internal.arguments.validation;

import jakarta.validation.MessageInterpolator;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.hibernate.validator.messageinterpolation.ParameterMessageInterpolator;

/** Words constraints in English whatever the default locale is, and evaluates no expression. */
final class EnglishMessages extends ParameterMessageInterpolator {
    /** The only expressions in the built-in messages: those of the decimal and duration bounds. */
    private static final Pattern BUILT_IN = Pattern.compile("\\$\\{(\\w+) == (?:true \\? '([^']*)'|0 (?:\\?|(&&))).*");

    EnglishMessages() {
        super(Set.of(), Locale.ENGLISH, false);
    }

    @Override
    public String interpolate(String template, MessageInterpolator.Context context) {
        // A template that a validator built at run time may have the caller's text in it.
        return template.equals(context.getConstraintDescriptor().getMessageTemplate())
                ? interpolate(template, context, Locale.ENGLISH)
                : template;
    }

    @Override
    public String interpolate(MessageInterpolator.Context context, Locale locale, String term) {
        if (!term.startsWith("$")) {
            return super.interpolate(context, locale, term);
        }
        Matcher expression = BUILT_IN.matcher(term);
        if (!expression.matches()) {
            return term;
        }
        Map<String, Object> attributes = context.getConstraintDescriptor().getAttributes();
        if (expression.group(3) != null) {
            return attributes.values().stream().anyMatch(each -> each instanceof Long amount && amount != 0)
                    ? ""
                    : " 0";
        }
        Object attribute = attributes.get(expression.group(1));
        if (attribute instanceof Long amount) {
            return amount == 0 ? "" : " " + amount + " " + expression.group(1);
        }
        return attribute instanceof Boolean holds && holds ? expression.group(2) : "";
    }
}
