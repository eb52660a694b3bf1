package allowed

func messagesRequest() shape {
	text := plain("text cache_control")
	source := kinds{
		"base64": plain("").with("media_type", file(isMediaType)).with("data", file(isBase64)),
		"text":   plain("media_type data"),
	}
	image := plain("cache_control").with("source", kinds{"base64": source["base64"]}.content)
	document := plain("title context citations cache_control").with("source", source.content)
	reply := kinds{"text": text, "image": image, "document": document, "tool_reference": plain("tool_name cache_control")}
	block := kinds{
		"text": text, "image": image, "document": document,
		"tool_use":          plain("id name input cache_control"),
		"tool_result":       plain("tool_use_id is_error cache_control").with("content", textOr(list(reply.content))),
		"thinking":          plain("thinking signature"),
		"redacted_thinking": plain("data"),
	}
	function := plain("name description input_schema strict defer_loading eager_input_streaming cache_control")
	choice := plain("name disable_parallel_tool_use")
	return plain("max_tokens stream temperature top_p top_k stop_sequences thinking output_config context_management cache_control").
		with("metadata", plain("user_id").object).
		with("system", textOr(list(kinds{"text": text}.content))).
		with("messages", list(plain("role output_config").with("content", textOr(list(block.content))).object)).
		with("tools", list(kinds{"": function, "custom": function}.tool)).
		with("tool_choice", kinds{"auto": choice, "any": choice, "tool": choice, "none": choice}.tool)
}

func responsesRequest() shape {
	parts := textOr(list(kinds{
		"input_text": plain("text"), "output_text": plain("text annotations"), "refusal": plain("refusal"),
		"input_image": plain("detail").with("image_url", file(isDataURL)).with("file_id", elsewhere),
		"input_file":  plain("filename").with("file_data", file(isDataURL)).with("file_url", elsewhere).with("file_id", elsewhere),
	}.content))
	function, custom := plain("name description parameters strict defer_loading"), plain("name description format defer_loading")
	tools := list(kinds{"function": function, "custom": custom,
		"tool_search": plain("execution description parameters"), // wherever it runs, it searches only the request's own tools
		"namespace":   plain("name description").with("tools", list(kinds{"function": function, "custom": custom}.tool))}.tool)
	message, output := plain("id role status phase").with("content", parts), plain("id call_id name status").with("output", parts)
	thoughts := list(kinds{"summary_text": plain("text"), "reasoning_text": plain("text"), "text": plain("text")}.content)
	item := kinds{
		"": message, "message": message,
		"function_call": plain("id call_id name namespace arguments status"), "function_call_output": output,
		"custom_tool_call": plain("id call_id name namespace input status"), "custom_tool_call_output": output,
		"reasoning":          plain("id encrypted_content status").with("summary", thoughts).with("content", thoughts),
		"compaction":         plain("id encrypted_content"),
		"item_reference":     plain("id"),
		"tool_search_call":   plain("id call_id execution arguments status"),
		"tool_search_output": plain("id call_id execution status").with("tools", tools),
		"additional_tools":   plain("id role").with("tools", tools),
	}
	return plain("max_output_tokens stream stream_options store temperature top_p reasoning text include truncation "+
		"parallel_tool_calls prompt_cache_key prompt_cache_retention client_metadata").
		with("instructions", textOr(list(item.content))).
		with("input", textOr(list(item.content))).
		with("tools", tools).
		with("tool_choice", textOr(kinds{"function": plain("name"), "custom": plain("name")}.tool))
}

func chatRequest() shape {
	part := kinds{
		"text": plain("text cache_control"), "refusal": plain("refusal"),
		"image_url": plain("cache_control").with("image_url", plain("detail").with("url", file(isDataURL)).object),
		"file":      plain("cache_control").with("file", plain("filename").with("file_data", file(isDataURL)).with("file_id", elsewhere).object),
	}
	// Gemini takes further settings under this name too.
	signature := plain("").with("google", plain("thought_signature").object).object
	call := plain("id cache_control").with("function", plain("name arguments").object).with("extra_content", signature)
	message := plain("role name tool_call_id reasoning reasoning_content reasoning_details cache_control").
		with("content", textOr(list(part.content))).
		with("tool_calls", list(kinds{"function": call}.tool))
	function := plain("cache_control").with("function", plain("name description parameters strict").object)
	return plain("max_tokens max_completion_tokens stream stream_options store temperature top_p top_k stop seed frequency_penalty presence_penalty "+
		"reasoning reasoning_effort thinking verbosity response_format parallel_tool_calls prompt_cache_key").
		with("messages", list(message.object)).
		with("tools", list(kinds{"function": function}.tool)).
		with("tool_choice", textOr(kinds{"function": function}.tool))
}
