package dev.belay.arguments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.Belay;
import dev.belay.InputLimits;
import dev.belay.internal.arguments.Binders;
import dev.belay.internal.arguments.validation.Validators;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolSet;
import jakarta.validation.constraints.NotBlank;
import java.lang.reflect.Type;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DefinitionsTest {
    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
    interface Loadable {}

    record Holder(
            @JsonTypeInfo(use = JsonTypeInfo.Id.MINIMAL_CLASS)
            Number value) {}

    public static class Unchecked {
        private String name;

        public String getName() {
            return name;
        }

        public void setName(@NotBlank String name) {
            this.name = name;
        }
    }

    record Before(String sku, int count) {}

    record Renamed(int count, @NotBlank String sku) {}

    record Retyped(String sku, long count) {}

    private static ToolDefinition untyped(String name, ToolEffect effect) {
        return ToolDefinition.builder(name, effect)
                .parameter(ToolParameter.of("arguments", JsonNode.class, ToolParameter.Source.ALL_ARGUMENTS))
                .returns(JsonNode.class)
                .check(arguments -> arguments.has("id") ? List.of() : List.of("id is required"))
                .calling((values, attempt) -> values[0]);
    }

    private static ToolDefinition taking(Type type) {
        return ToolDefinition.builder("take", ToolEffect.readOnly())
                .parameter(ToolParameter.argument("value", type))
                .calling((values, attempt) -> null);
    }

    @AutoClose
    private static final Calls calls = new Calls((ToolSet) () -> List.of(untyped("echo", ToolEffect.sideEffect())));

    @Test
    void aToolWithNoJavaSignatureGetsTheJsonAsItWasSent() {
        String arguments = "{'id':9007199254740993,'amount':12.50,'more':['5',null,{'a':true}]}";
        assertThat(calls.output("echo", arguments)).isEqualTo(Calls.json(arguments));
    }

    @Test
    void itsArgumentsAreParsedStrictlyAndChecked() {
        assertThat(calls.refusal("echo", "")).contains("id is required");
        assertThat(calls.refusal("echo", "{'id':1,'id':2}")).contains("repeats id");
        assertThat(calls.refusal("echo", "{'id':[1e999999999]}")).contains("id[0]: must have at most 1000 digits");
    }

    @Test
    void itsFingerprintIsCanonical() {
        assertThat(calls.sameCall("echo", "{'id':1,'a':{'x':12.5,'y':[1,2]}}", "{'a':{'y':[1,2.0],'x':12.50},'id':1}"))
                .isTrue();
        assertThat(calls.sameCall("echo", "{'id':9007199254740993}", "{'id':9007199254740992}"))
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(classes = {Loadable.class, Holder.class, Class.class})
    void aTypeThatLetsACallerNameAClassIsRefusedAtStartUp(Class<?> type) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Belay.builder()
                        .tools((ToolSet) () -> List.of(taking(type)))
                        .build())
                .withMessageContaining("take")
                .withMessageContaining("name a class to load");
    }

    @Test
    void aConstraintThatNothingWouldCheckIsRefusedAtStartUp() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Belay.builder()
                        .tools((ToolSet) () -> List.of(taking(Unchecked.class)))
                        .build())
                .withMessageContaining("put it on the field name");
    }

    @Test
    void theSignatureIgnoresClassNamesOrderAndConstraintsButNotTypes() {
        try (Validators validators = new Validators(null)) {
            Binders binders = new Binders(InputLimits.defaults(), validators);
            assertThat(binders.forTool(taking(Before.class)).signature())
                    .isEqualTo(binders.forTool(taking(Renamed.class)).signature())
                    .isNotEqualTo(binders.forTool(taking(Retyped.class)).signature())
                    .isEqualTo("B2lcsMlz_wk1q2PN6pUR2w");
        }
    }
}
