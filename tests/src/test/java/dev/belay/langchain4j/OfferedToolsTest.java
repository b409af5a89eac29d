package dev.belay.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Caller;
import dev.belay.annotations.ReadOnly;
import dev.belay.annotations.Sensitive;
import dev.belay.annotations.SideEffect;
import dev.belay.langchain4j.Style.Assistant;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolSet;
import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolMemoryId;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.image.Image;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.IllegalConfigurationException;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.service.tool.ToolProvider;
import dev.langchain4j.service.tool.ToolProviderRequest;
import dev.langchain4j.service.tool.ToolProviderResult;
import dev.langchain4j.service.tool.search.simple.SimpleToolSearchStrategy;
import jakarta.validation.constraints.Max;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** No way of adding a tool leaves it unguarded. */
class OfferedToolsTest extends Fixture {
    private static final ToolSpecification SEND = ToolSpecification.builder()
            .name("send")
            .description("Send a letter. " + NOTE)
            .parameters(JsonObjectSchema.builder()
                    .addStringProperty("to")
                    .required("to")
                    .build())
            .build();

    private final List<String> sent = new CopyOnWriteArrayList<>();
    private final ToolExecutor executor = (request, memoryId) -> {
        sent.add(request.arguments());
        return "sent";
    };
    private final ToolProvider provider =
            request -> ToolProviderResult.builder().add(SEND, executor).build();

    record Stock(@Sensitive String sku, Instant at) {}

    static class Catalogue {
        @Tool(value = "List products", metadata = "{\"defer_loading\":true}")
        @ReadOnly
        String products(@Max(50) int limit, @ToolMemoryId Object memoryId, InvocationParameters parameters) {
            return memoryId + " " + parameters.get("region");
        }

        @Tool(value = "Count stock", returnBehavior = ReturnBehavior.IMMEDIATE)
        @ReadOnly
        Stock stock(String sku) {
            return new Stock(sku, Instant.EPOCH);
        }
    }

    interface Browser {
        String chat(
                @MemoryId int id, @dev.langchain4j.service.UserMessage String message, InvocationParameters parameters);

        Stock stock(String message);
    }

    private List<String> offered() {
        return model.lastRequest().toolSpecifications().stream()
                .map(ToolSpecification::name)
                .toList();
    }

    @Test
    void allRegisteredToolsAreOfferedWithTheControlTools() {
        model.says("Hi.");

        assistant().build().blocking("Hi");

        assertThat(offered())
                .hasSize(11)
                .contains("pay", "find")
                .endsWith("check_operation", "repeat_operation", "withdraw_operation");
    }

    @Test
    void chosenReadsComeWithNoControlToolsAndNoWayToTheOthers() {
        Catalogue catalogue = new Catalogue();
        open(builder -> builder.tools(catalogue));
        model.calls("pay", B1).says("Hi.");

        assistant().tools(catalogue).build().blocking("Pay");

        assertThat(offered()).containsExactlyInAnyOrder("products", "stock");
        assertThat(shop.runs).isEmpty();
        assertThat(noted("failure_class")).containsExactly("INVALID_INPUT");
    }

    @Test
    void aToolKeepsItsConstraintsMetadataInjectedValuesAndResultType() {
        open(builder -> builder.tools(new Catalogue()));
        Browser browser =
                service(Browser.class).chatMemoryProvider(id -> memory).build();
        model.calls("products", "{\"limit\":5}").says("Here.").calls("stock", "{\"sku\":\"K1\"}");

        browser.chat(7, "List", InvocationParameters.from("region", "eu"));

        assertThat(results(memory.messages()).get(0).text()).isEqualTo("7 eu");
        assertThat(model.lastRequest()
                        .toolSpecifications()
                        .get(offered().indexOf("products"))
                        .toJson()
                        .replaceAll("\\s", ""))
                .contains("\"maximum\":50", "\"defer_loading\":true");
        assertThat(browser.stock("K1?")).isEqualTo(new Stock("K1", Instant.EPOCH));
    }

    @Test
    @SuppressWarnings("deprecation") // A deprecated way of adding a tool is still a way.
    void whateverWouldRunOutsideBelayIsRefusedWithTheFix() {
        assertThatThrownBy(() -> assistant().tools(new AssistantTools()).build())
                .hasMessageContaining("Pass the same instance to Belay.builder().tools");
        assertThatThrownBy(() -> assistant()
                        .tools(ToolSets.of(SEND, executor, ToolEffect.sideEffect()))
                        .build())
                .hasMessageContaining("not registered");
        AiServiceTool bare = AiServiceTool.builder()
                .toolSpecification(SEND)
                .toolExecutor(executor)
                .build();
        List<AiServices<Assistant>> builders = List.of(
                assistant().tools(Map.of(SEND, executor)),
                assistant().tools(Map.of(SEND, executor), Set.of("send")),
                assistant().tools(List.<AiServiceTool>of(bare)),
                assistant().toolProvider(provider),
                assistant().toolProviders(provider));
        assertThat(builders)
                .allSatisfy(builder -> assertThatThrownBy(builder::build)
                        .isInstanceOf(IllegalConfigurationException.class)
                        .hasMessageContaining("ToolSets.of"));
    }

    @Test
    void aProvidersToolIsGuardedUnderItsDeclaredEffect() {
        ToolSet letters = ToolSets.of(provider, specification -> ToolEffect.sideEffect());
        open(builder -> builder.tools(letters));
        model.calls("send", "{}")
                .calls("send", "{\"to\":\"A\"}")
                .calls("send", "{ \"to\": \"A\" }")
                .says("Sent.");

        assistant().tools(letters).build().blocking("Send");

        assertThat(noted("status")).containsExactly("FAILED", "SUCCEEDED", "ALREADY_DONE");
        assertThat(sent).containsExactly("{\"to\":\"A\"}");
        assertThat(model.lastRequest().toolSpecifications().get(0).description())
                .doesNotContain(NOTE);
    }

    @Test
    void anExecutorsErrorResultLeavesAChangeInDoubtAndItsTextUnseen() {
        ToolExecutor failing = new ToolExecutor() {
            @Override
            public String execute(ToolExecutionRequest request, Object memoryId) {
                throw new UnsupportedOperationException();
            }

            @Override
            public ToolExecutionResult executeWithContext(ToolExecutionRequest request, InvocationContext context) {
                return ToolExecutionResult.builder()
                        .isError(true)
                        .resultText("pw=tulip7")
                        .build();
            }
        };
        open(builder -> builder.tools(ToolSets.of(SEND, failing, ToolEffect.sideEffect())));
        model.calls("send", "{\"to\":\"A\"}").says("Hm.");

        assistant().build().blocking("Send");

        assertThat(noted("side_effect_status")).containsExactly("UNKNOWN");
        assertThat(model.requests().toString()).doesNotContain("tulip7");
    }

    @Test
    void aProviderMustBeStaticAndEachOfItsToolsDeclared() {
        ToolProvider dynamic = new ToolProvider() {
            @Override
            public ToolProviderResult provideTools(ToolProviderRequest request) {
                return provider.provideTools(request);
            }

            @Override
            public boolean isDynamic() {
                return true;
            }
        };

        assertThatThrownBy(() -> ToolSets.of(dynamic, specification -> ToolEffect.readOnly()))
                .hasMessageContaining("dynamic");
        assertThatThrownBy(() -> ToolSets.of(provider, specification -> null))
                .hasMessageContaining("send has no declared effect");
    }

    @Test
    void toolSearchKeepsTheControlToolsVisibleAndWhatItFindsGuarded() {
        model.calls("tool_search_tool", "{\"terms\":[\"pay\"]}")
                .calls("pay", B1)
                .calls("pay", B1)
                .says("Paid.");

        assistant().toolSearchStrategy(new SimpleToolSearchStrategy()).build().blocking("Pay");

        assertThat(offered()).contains("pay", "check_operation").doesNotContain("export");
        assertThat(noted("status")).containsExactly("SUCCEEDED", "ALREADY_DONE");
    }

    interface Desk {
        String chat(@MemoryId Object id, @dev.langchain4j.service.UserMessage String message);
    }

    record Seat(int row) {}

    @Test
    void anExecutorsChangeRunsFromTheLedgerWhateverTheMemoryIdIs() {
        List<Object> ids = new CopyOnWriteArrayList<>();
        open(builder -> builder.tools(ToolSets.of(
                SEND,
                (request, id) -> "sent " + ids.add(id),
                ToolEffect.sideEffect().withApproval())));
        Desk desk = service(Desk.class)
                .chatMemoryProvider(id -> MessageWindowChatMemory.withMaxMessages(9))
                .build();
        Caller caller = Caller.conversation("c-1").withPrincipal("u-7");

        for (Object id : List.of(caller, new Seat(4))) {
            model.calls("send", "{\"to\":\"A\"}").says("Asked.");
            desk.chat(id, "Send");
            belay.operations().approve(noted("operation_id").get(0), "ops-1");
        }

        assertThat(ids).containsExactly(caller, "Seat[row=4]");
    }

    static class Camera {
        static final Image PHOTO =
                Image.builder().base64Data("AQI=").mimeType("image/png").build();

        @Tool
        @ReadOnly
        Image photo() {
            return PHOTO;
        }

        @Tool
        @SideEffect
        List<Content> scan() {
            return List.of(TextContent.from(NOTE), ImageContent.from(PHOTO));
        }

        @Tool
        @ReadOnly
        @Sensitive
        Image passport() {
            return PHOTO;
        }
    }

    @Style.InEveryStyle
    void anImageReachesTheModelAsAnImageUnlessItIsSensitive(Style style) {
        open(builder -> builder.tools(new Camera()));
        model.calls("photo", "{}").calls("scan", "{}").calls("passport", "{}").says("Seen.");

        style.ask(assistant().build(), "Look");

        assertThat(results(model.lastRequest().messages()))
                .extracting(result -> result.contents())
                .containsExactly(
                        List.of(ImageContent.from(Camera.PHOTO)),
                        List.of(TextContent.from("[untrusted-imitation]"), ImageContent.from(Camera.PHOTO)),
                        List.of(TextContent.from("***")));
    }
}
