<abi-corpus version='2.1' soname='libggml-gobject-1.so.0'>
  <elf-function-symbols>
    <elf-symbol name='ggo_adapter_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_adapter_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_adapter_load_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_adapter_load_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_adapter_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_get_causal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_get_length' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_get_mask' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_get_ring' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_get_scale' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_get_sinks' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_get_window' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_set_causal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_set_length' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_set_mask' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_set_ring' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_set_scale' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_set_sinks' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_attention_options_set_window' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_audio_file_get_n_channels' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_audio_file_get_n_frames' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_audio_file_get_sample_rate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_audio_file_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_audio_file_is_supported' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_audio_file_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_audio_file_open_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_audio_file_open_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_audio_file_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_audio_file_read_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_audio_file_read_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_audio_file_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_backend_get_features' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_backend_get_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_backend_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_backend_get_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_backend_list' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_backend_list_devices' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_cached_model_get_complete' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_cached_model_get_file' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_cached_model_get_has_vision' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_cached_model_get_kind' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_cached_model_get_modified' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_cached_model_get_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_cached_model_get_problem' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_cached_model_get_repository' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_cached_model_get_runnable' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_cached_model_get_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_cached_model_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_message_dup_reasoning' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_message_get_content' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_message_get_fields' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_message_get_images' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_message_get_role' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_message_get_tool_calls' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_message_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_message_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_message_new_from_json' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_message_new_with_images' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_message_to_json' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_template_encode' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_template_encode_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_template_encode_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_template_get_source' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_template_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_template_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_template_new_for_tokenizer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_template_render' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_template_render_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_chat_template_render_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_classification_get_label' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_classification_get_labels' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_classification_get_logits' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_classification_get_score' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_classification_get_scores' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_classification_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_comparison_get_compared' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_comparison_get_difference' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_comparison_get_first_divergent' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_comparison_get_missing' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_comparison_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_comparison_to_string' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_graph_get_inputs' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_graph_get_label' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_graph_get_nodes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_graph_get_outputs' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_graph_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_graph_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_graph_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_graph_to_dot' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_graph_to_dot_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_graph_to_dot_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_compute' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_compute_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_compute_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_count_computed_nodes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_dup_backends' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_explain' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_explain_full' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_explain_full_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_explain_full_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_get_arena_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_get_folding' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_get_fusion' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_get_graph' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_get_n_threads' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_get_priority' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_get_profiling' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_list_steps' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_list_steps_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_list_steps_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_observe' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_prepare' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_prepare_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_prepare_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_set_abort_func' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_set_backends' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_set_executor' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_set_folding' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_set_fusion' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_set_n_threads' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_set_priority' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_set_profiling' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_stop' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_unobserve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_compute_plan_unset_executor' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_cumsum_flags_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_data_type_get_block_byte_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_data_type_get_block_n_elements' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_data_type_get_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_data_type_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_decode_flags_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_device_get_kind' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_device_get_memory_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_device_get_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_device_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_device_kind_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_dictation_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_dictation_get_backlog' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_dictation_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_dictation_listen' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_dictation_listen_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_dictation_listen_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_dictation_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_dictation_push' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_dictation_push_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_dictation_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_download_fetch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_download_fetch_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_download_fetch_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_download_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_download_is_supported' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_download_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_embed' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_embed_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_embed_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_embed_full' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_embed_full_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_embed_full_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_get_tokenizer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_load_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_load_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_prepare_plan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_prepare_plan_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_prepare_plan_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_split' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_split_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_embedding_model_split_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_encode_flags_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_error_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_error_quark' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_finish_reason_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_function_compute' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_function_compute_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_function_compute_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_function_get_plan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_function_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_function_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_allow_repetition' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_forbid_call' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_grammar' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_ignore_model_settings' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_json_schema' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_log_probabilities' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_max_reasoning_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_max_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_n_top_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_parse_special' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_prefix' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_require_call' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_required_tool' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_sampler' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_stop' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_template_variables' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_allow_repetition' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_forbid_call' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_grammar' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_ignore_model_settings' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_json_schema' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_log_probabilities' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_max_reasoning_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_max_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_n_top_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_parse_special' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_prefix' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_require_call' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_required_tool' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_sampler' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_stop' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_generate_options_set_template_variables' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_get_allocated_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_get_major_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_get_memory_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_get_micro_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_get_minor_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_grammar_compile' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_grammar_compile_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_grammar_compile_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_grammar_format_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_grammar_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_grammar_is_json' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_grammar_matches' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_grammar_matches_full' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_grammar_matches_full_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_grammar_matches_full_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_grammar_new_from_choices' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_grammar_new_from_gbnf' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_grammar_new_from_json_schema' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_grammar_new_from_regex' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_labeled_span_get_label' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_labeled_span_get_score' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_labeled_span_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_create_sampler' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_generate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_generate_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_generate_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_generate_from_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_generate_from_tokens_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_generate_from_tokens_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_get_architecture' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_get_has_vision' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_get_tokenizer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_load_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_load_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_language_model_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_metadata_type_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_cache_get_folder' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_cache_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_cache_list' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_cache_list_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_cache_list_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_cache_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_cache_remove' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_cache_remove_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_cache_remove_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_converter_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_converter_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_converter_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_converter_save_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_converter_save_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_kind_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_detect_kind' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_detect_kind_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_detect_kind_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_detect_vision' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_detect_vision_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_detect_vision_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_estimate_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_estimate_memory_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_estimate_memory_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_embedding_model' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_embedding_model_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_embedding_model_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_language_model' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_language_model_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_language_model_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_onnx_model' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_onnx_model_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_onnx_model_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_speech_model' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_speech_model_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_speech_model_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_text_classifier' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_text_classifier_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_load_text_classifier_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_model_loader_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_compute' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_compute_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_compute_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_get_axis_names' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_get_data_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_get_input_names' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_get_output_names' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_get_shape' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_get_weights' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_list_operators' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_load_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_load_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_prepare_plan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_prepare_plan_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_prepare_plan_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_onnx_model_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_operator_apply' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_operator_fail' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_operator_get_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_operator_get_thread_safe' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_operator_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_pad_mode_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_plan_step_get_added' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_plan_step_get_backend' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_plan_step_get_in_arena' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_plan_step_get_n_tiles' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_plan_step_get_node_names' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_plan_step_get_node_operations' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_plan_step_get_operation' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_plan_step_get_packed_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_plan_step_get_packing' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_plan_step_get_ran' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_plan_step_get_reason' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_plan_step_get_result_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_plan_step_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_collect' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_collect_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_collect_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_entry_get_n_tiles' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_entry_get_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_entry_get_nanoseconds' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_entry_get_operation' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_entry_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_get_nanoseconds' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_get_nodes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_get_operations' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_save_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_save_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_profile_to_string' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_finish_reason' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_generate_seconds' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_json' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_log_probabilities' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_n_dropped_turns' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_n_generated_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_n_guessed_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_n_prompt_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_n_reused_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_prompt_seconds' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_reasoning' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_tool_calls' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_top_log_probabilities' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_top_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_reply_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_resize_coordinates_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_resize_filter_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_resize_options_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_resize_options_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_resize_options_set_region' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_resize_options_set_scales' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_rope_pairing_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_sampler_chain_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_sampler_chain_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_sampler_class_set_thread_safe' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_sampler_fail' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_sampler_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_sampler_sample' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_scatter_mode_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_add_adapter' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_add_tool_result' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_copy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_copy_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_copy_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_dup_last_reply' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_evaluate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_evaluate_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_evaluate_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_generate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_generate_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_generate_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_generate_from_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_generate_from_tokens_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_generate_from_tokens_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_get_messages' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_get_tools' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_load_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_load_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_prepare_plan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_prepare_plan_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_prepare_plan_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_remove_adapter' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_respond' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_respond_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_respond_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_save_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_save_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_send' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_send_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_send_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_send_message' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_send_message_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_send_message_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_set_messages' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_session_set_tools' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_model_build_logits' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_model_get_languages' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_model_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_model_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_model_load_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_model_load_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_model_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_model_transcribe' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_model_transcribe_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_model_transcribe_file' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_model_transcribe_file_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_model_transcribe_file_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_model_transcribe_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_options_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_options_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_segment_get_end' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_segment_get_probability' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_segment_get_start' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_segment_get_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_segment_get_tokens' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_segment_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_speech_segment_get_words' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_standard_sampler_compute_probabilities' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_standard_sampler_get_logit_bias' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_standard_sampler_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_standard_sampler_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_standard_sampler_set_logit_bias' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_template_options_get_add_generation_prompt' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_template_options_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_template_options_get_variables' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_template_options_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_template_options_set_add_generation_prompt' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_template_options_set_variables' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_abs' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_add_scalar' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_all' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_any' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_arange' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_arccos' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_arccosh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_arcsin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_arcsinh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_arctan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_arctanh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_argmax' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_argmin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_argsort' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_attention' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_average_pool' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_batch_norm' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_bitwise_and' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_bitwise_not' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_bitwise_or' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_bitwise_xor' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_broadcast_to' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_cast' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_ceil' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_clip' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_concat' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_contiguous' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_conv' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_conv_transpose' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_cos' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_cosh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_cumsum' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_depth_to_space' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_divide' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_divide_scalar' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_einsum' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_equal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_erf' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_evaluate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_evaluate_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_evaluate_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_exp' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_expand_dims' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_flatten' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_floor' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_floor_divide' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_fmod' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_full' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_gather_nd' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_gelu' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_gelu_tanh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_get_byte_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_get_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_get_data_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_get_id' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_get_n_elements' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_get_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_get_operands' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_get_operation' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_get_rank' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_get_shape' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_greater' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_greater_equal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_group_norm' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_indexed_matmul' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_instance_norm' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_is_result' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_isinf' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_isnan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_layer_norm' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_left_shift' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_less' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_less_equal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_linear_attention' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_local_response_norm' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_log' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_log_mel_spectrogram' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_log_softmax' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_logical_and' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_logical_not' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_logical_or' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_logical_xor' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_matmul' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_max' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_max_pool' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_maximum' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_mean' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_min' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_minimum' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_multiply' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_multiply_scalar' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_named' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_negative' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_new_borrowing_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_new_from_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_new_from_doubles' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_new_from_ints' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_new_from_pixels' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_new_input' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_new_scalar' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_new_state' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_not_equal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_one_hot' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_ones' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_pad' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_peek_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_permute' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_power' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_power_scalar' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_prod' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_reciprocal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_relu' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_remainder' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_resample' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_resample_piece' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_reshape' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_resize' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_right_shift' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_rms_norm' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_rope' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_round' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_rsqrt' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_scalar_like' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_scatter' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_scatter_nd' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_select' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_set_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_sigmoid' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_sign' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_silu' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_sin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_sinh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_slice' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_softmax' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_softplus' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_sort' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_space_to_depth' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_split_sizes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_sqrt' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_square' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_squeeze' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_std' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_subtract' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_subtract_scalar' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_sum' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_swapaxes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_take' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_take_along_axis' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_tan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_tanh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_tile' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_to_doubles' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_to_ints' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_to_string' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_top_k' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_top_k_indices' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_transpose' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_tril' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_triu' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_var' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_where' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_write' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_write_ring' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tensor_zeros' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_classify' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_classify_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_classify_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_classify_pairs' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_classify_pairs_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_classify_pairs_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_find_spans' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_find_spans_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_find_spans_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_get_finds_spans' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_get_labels' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_get_tokenizer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_load_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_load_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_rank' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_rank_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_rank_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_split' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_split_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_classifier_split_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_options_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_options_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_span_get_end' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_span_get_start' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_span_get_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_span_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_text_unit_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tile_should_stop' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenization_get_ids' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenization_get_n_truncated' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenization_get_offsets' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenization_get_sequence_ids' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenization_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenization_get_type_ids' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenization_get_word_ids' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_decode' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_decode_full' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_decode_full_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_decode_full_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_dup_chat_template' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_encode' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_encode_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_encode_full' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_encode_full_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_encode_full_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_get_add_bos' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_get_bos_id' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_get_byte_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_get_end_ids' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_get_eos_id' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_get_pad_id' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_get_token_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_get_unknown_id' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_get_vocabulary_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_id_to_token' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_is_end' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_is_special' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_load_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_load_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_split' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_split_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_split_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_token_to_id' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_tokenize' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_tokenize_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tokenizer_tokenize_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tool_call_get_arguments_json' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tool_call_get_id' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tool_call_get_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tool_call_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tool_get_description' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tool_get_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tool_get_parameters' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tool_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tool_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tool_new_from_json' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tool_to_json' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_traced_node_dup_value' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_traced_node_get_data_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_traced_node_get_elided_values' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_traced_node_get_input_names' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_traced_node_get_input_shape' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_traced_node_get_maximum' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_traced_node_get_minimum' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_traced_node_get_n_non_finite' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_traced_node_get_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_traced_node_get_operation' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_traced_node_get_shape' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_traced_node_get_sum' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_traced_node_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_traced_node_to_string' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tracer_compare' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tracer_compare_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tracer_compare_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tracer_find' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tracer_find_non_finite' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tracer_get_nodes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tracer_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tracer_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tracer_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tracer_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tracer_save_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tracer_save_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_tracer_to_string' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_transcript_get_duration' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_transcript_get_language' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_transcript_get_segments' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_transcript_get_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_transcript_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_flags_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_get_byte_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_get_format' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_get_metadata' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_get_metadata_keys' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_get_metadata_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_get_tensor' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_get_tensor_names' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_has_tensor' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_load_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_load_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_load_full' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_load_full_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_load_full_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_file_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_format_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_mix_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_writer_add_tensor' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_writer_copy_metadata' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_writer_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_writer_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_writer_release' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_writer_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_writer_save_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_writer_save_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_writer_set_metadata' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_weight_writer_set_metadata_as' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_window_options_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_window_options_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_window_options_set_dilations' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_window_options_set_output_padding' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_window_options_set_padding' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ggo_window_options_set_strides' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='ggo-data-type.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <enum-decl name='GgoDataType' naming-typedef-id='0c467667' id='7297c84b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_DATA_TYPE_INVALID' value='0'/>
      <enumerator name='GGO_DATA_TYPE_F32' value='1'/>
      <enumerator name='GGO_DATA_TYPE_F16' value='2'/>
      <enumerator name='GGO_DATA_TYPE_BF16' value='3'/>
      <enumerator name='GGO_DATA_TYPE_I8' value='4'/>
      <enumerator name='GGO_DATA_TYPE_I16' value='5'/>
      <enumerator name='GGO_DATA_TYPE_I32' value='6'/>
      <enumerator name='GGO_DATA_TYPE_I64' value='7'/>
      <enumerator name='GGO_DATA_TYPE_U8' value='8'/>
      <enumerator name='GGO_DATA_TYPE_U16' value='9'/>
      <enumerator name='GGO_DATA_TYPE_U32' value='10'/>
      <enumerator name='GGO_DATA_TYPE_U64' value='11'/>
      <enumerator name='GGO_DATA_TYPE_BOOL' value='12'/>
      <enumerator name='GGO_DATA_TYPE_Q4_0' value='13'/>
      <enumerator name='GGO_DATA_TYPE_Q4_1' value='14'/>
      <enumerator name='GGO_DATA_TYPE_Q5_0' value='15'/>
      <enumerator name='GGO_DATA_TYPE_Q5_1' value='16'/>
      <enumerator name='GGO_DATA_TYPE_Q8_0' value='17'/>
      <enumerator name='GGO_DATA_TYPE_Q2_K' value='18'/>
      <enumerator name='GGO_DATA_TYPE_Q3_K' value='19'/>
      <enumerator name='GGO_DATA_TYPE_Q4_K' value='20'/>
      <enumerator name='GGO_DATA_TYPE_Q5_K' value='21'/>
      <enumerator name='GGO_DATA_TYPE_Q6_K' value='22'/>
      <enumerator name='GGO_DATA_TYPE_IQ4_NL' value='23'/>
      <enumerator name='GGO_DATA_TYPE_IQ4_XS' value='24'/>
      <enumerator name='GGO_DATA_TYPE_IQ2_XXS' value='25'/>
      <enumerator name='GGO_DATA_TYPE_IQ2_XS' value='26'/>
      <enumerator name='GGO_DATA_TYPE_IQ2_S' value='27'/>
      <enumerator name='GGO_DATA_TYPE_IQ3_XXS' value='28'/>
      <enumerator name='GGO_DATA_TYPE_IQ3_S' value='29'/>
      <enumerator name='GGO_DATA_TYPE_IQ1_S' value='30'/>
      <enumerator name='GGO_DATA_TYPE_IQ1_M' value='31'/>
      <enumerator name='GGO_DATA_TYPE_TQ1_0' value='32'/>
      <enumerator name='GGO_DATA_TYPE_TQ2_0' value='33'/>
      <enumerator name='GGO_DATA_TYPE_MXFP4' value='34'/>
      <enumerator name='GGO_DATA_TYPE_NVFP4' value='35'/>
      <enumerator name='GGO_DATA_TYPE_Q1_0' value='36'/>
      <enumerator name='GGO_DATA_TYPE_Q2_0' value='37'/>
      <enumerator name='GGO_DATA_TYPE_FP8' value='38'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <typedef-decl name='GgoDataType' type-id='7297c84b' id='0c467667'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <function-decl name='ggo_data_type_get_name' mangled-name='ggo_data_type_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_data_type_get_name'>
      <parameter type-id='0c467667'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_data_type_get_block_n_elements' mangled-name='ggo_data_type_get_block_n_elements' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_data_type_get_block_n_elements'>
      <parameter type-id='0c467667'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_data_type_get_block_byte_size' mangled-name='ggo_data_type_get_block_byte_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_data_type_get_block_byte_size'>
      <parameter type-id='0c467667'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-error.c' language='LANG_C11'>
    <typedef-decl name='GQuark' type-id='27c12ea0' id='579b8af9'/>
    <typedef-decl name='guint32' type-id='f0981eeb' id='27c12ea0'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <function-decl name='ggo_error_quark' mangled-name='ggo_error_quark' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_error_quark'>
      <return type-id='579b8af9'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-function.c' language='LANG_C11'>
    <class-decl name='_GgoFunction' size-in-bits='192' is-struct='yes' visibility='default' id='ce7e57dd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='parent_instance' type-id='8fa4358e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='GgoFunction' type-id='ce7e57dd' id='433745f7'/>
    <pointer-type-def type-id='433745f7' size-in-bits='64' id='a7d2f9c2'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c24'/>
    <class-decl name='_GgoComputePlan' is-struct='yes' visibility='default' is-declaration-only='yes' id='449e85d5'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553368'/>
    <function-decl name='ggo_function_get_type' mangled-name='ggo_function_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_function_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_function_get_plan' mangled-name='ggo_function_get_plan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_function_get_plan'>
      <parameter type-id='a7d2f9c2'/>
      <parameter type-id='293a78fd'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='12dbfee0'/>
    </function-decl>
    <function-decl name='ggo_function_compute' mangled-name='ggo_function_compute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_function_compute'>
      <parameter type-id='a7d2f9c2'/>
      <parameter type-id='293a78fd'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_function_compute_async' mangled-name='ggo_function_compute_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_function_compute_async'>
      <parameter type-id='a7d2f9c2'/>
      <parameter type-id='293a78fd'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_function_compute_finish' mangled-name='ggo_function_compute_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_function_compute_finish'>
      <parameter type-id='a7d2f9c2'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_function_release' mangled-name='ggo_function_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_function_release'>
      <parameter type-id='a7d2f9c2'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='aa709c1e'>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-operator-step.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='192c673e' size-in-bits='256' id='3c03419f'>
      <subrange length='4' type-id='f0981eec' id='16fe7105'/>
    </array-type-def>
    <class-decl name='GgoTile' size-in-bits='832' is-struct='yes' naming-typedef-id='6f777623' visibility='default' id='34b6b4e8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='index' type-id='fbe68e48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='n_tiles' type-id='fbe68e48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='inputs' type-id='507a86d4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='n_inputs' type-id='8e405c40' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='output' type-id='6b46c0a6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='worker' type-id='192c673e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='GgoTileView' size-in-bits='512' is-struct='yes' naming-typedef-id='6b46c0a6' visibility='default' id='e76f1d09'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='192c673e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='0c467667' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='rank' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='shape' type-id='ba6f7616' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='n_elements' type-id='fbe68e48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='padding' type-id='3c03419f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='GgoTile' type-id='34b6b4e8' id='6f777623'/>
    <typedef-decl name='GgoTileView' type-id='e76f1d09' id='6b46c0a6'/>
    <qualified-type-def type-id='6f777623' const='yes' id='d18a8173'/>
    <pointer-type-def type-id='d18a8173' size-in-bits='64' id='36099f1b'/>
    <qualified-type-def type-id='6b46c0a6' const='yes' id='532ff276'/>
    <pointer-type-def type-id='532ff276' size-in-bits='64' id='507a86d4'/>
    <function-decl name='ggo_tile_should_stop' mangled-name='ggo_tile_should_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tile_should_stop'>
      <parameter type-id='36099f1b'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-operator.c' language='LANG_C11'>
    <class-decl name='_GObject' size-in-bits='192' is-struct='yes' visibility='default' id='8ea7dd38'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='g_type_instance' type-id='209cd3c6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ref_count' type-id='f46be515' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='qdata' type-id='eacc6fc4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GTypeClass' size-in-bits='64' is-struct='yes' visibility='default' id='33e09c6d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='g_type' type-id='1d1f8f59' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GTypeInstance' size-in-bits='64' is-struct='yes' visibility='default' id='561a50e8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='g_class' type-id='73a2e974' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GgoOperator' size-in-bits='192' is-struct='yes' visibility='default' id='d77a4b81'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='parent_instance' type-id='8fa4358e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='GData' type-id='d44f6e4b' id='95d49e01'/>
    <typedef-decl name='GObject' type-id='8ea7dd38' id='8fa4358e'/>
    <typedef-decl name='GTypeClass' type-id='33e09c6d' id='e39e3ae3'/>
    <typedef-decl name='GTypeInstance' type-id='561a50e8' id='209cd3c6'/>
    <typedef-decl name='GgoOperator' type-id='d77a4b81' id='cfab4197'/>
    <pointer-type-def type-id='95d49e01' size-in-bits='64' id='eacc6fc4'/>
    <pointer-type-def type-id='e39e3ae3' size-in-bits='64' id='73a2e974'/>
    <pointer-type-def type-id='cfab4197' size-in-bits='64' id='418a11ca'/>
    <pointer-type-def type-id='99b67505' size-in-bits='64' id='293a78fd'/>
    <class-decl name='_GData' is-struct='yes' visibility='default' is-declaration-only='yes' id='d44f6e4b'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553369'/>
    <function-decl name='ggo_operator_get_type' mangled-name='ggo_operator_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_operator_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_operator_get_name' mangled-name='ggo_operator_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_operator_get_name'>
      <parameter type-id='418a11ca'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_operator_get_thread_safe' mangled-name='ggo_operator_get_thread_safe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_operator_get_thread_safe'>
      <parameter type-id='418a11ca'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_operator_fail' mangled-name='ggo_operator_fail' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_operator_fail'>
      <parameter type-id='418a11ca'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_operator_apply' mangled-name='ggo_operator_apply' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_operator_apply'>
      <parameter type-id='418a11ca'/>
      <parameter type-id='293a78fd'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-arithmetic.c' language='LANG_C11'>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a55336a'/>
    <function-decl name='ggo_tensor_negative' mangled-name='ggo_tensor_negative' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_negative'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_abs' mangled-name='ggo_tensor_abs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_abs'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_sign' mangled-name='ggo_tensor_sign' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_sign'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_square' mangled-name='ggo_tensor_square' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_square'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_floor' mangled-name='ggo_tensor_floor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_floor'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_ceil' mangled-name='ggo_tensor_ceil' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_ceil'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_round' mangled-name='ggo_tensor_round' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_round'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_add' mangled-name='ggo_tensor_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_add'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_subtract' mangled-name='ggo_tensor_subtract' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_subtract'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_multiply' mangled-name='ggo_tensor_multiply' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_multiply'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_divide' mangled-name='ggo_tensor_divide' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_divide'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_floor_divide' mangled-name='ggo_tensor_floor_divide' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_floor_divide'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_remainder' mangled-name='ggo_tensor_remainder' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_remainder'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_fmod' mangled-name='ggo_tensor_fmod' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_fmod'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_power' mangled-name='ggo_tensor_power' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_power'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_maximum' mangled-name='ggo_tensor_maximum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_maximum'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_minimum' mangled-name='ggo_tensor_minimum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_minimum'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_add_scalar' mangled-name='ggo_tensor_add_scalar' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_add_scalar'>
      <parameter type-id='99b67505'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_subtract_scalar' mangled-name='ggo_tensor_subtract_scalar' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_subtract_scalar'>
      <parameter type-id='99b67505'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_multiply_scalar' mangled-name='ggo_tensor_multiply_scalar' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_multiply_scalar'>
      <parameter type-id='99b67505'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_divide_scalar' mangled-name='ggo_tensor_divide_scalar' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_divide_scalar'>
      <parameter type-id='99b67505'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_power_scalar' mangled-name='ggo_tensor_power_scalar' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_power_scalar'>
      <parameter type-id='99b67505'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_clip' mangled-name='ggo_tensor_clip' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_clip'>
      <parameter type-id='99b67505'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-layout.c' language='LANG_C11'>
    <qualified-type-def type-id='95e97e5e' const='yes' id='2448a865'/>
    <pointer-type-def type-id='2448a865' size-in-bits='64' id='6d60f45d'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a55336b'/>
    <function-decl name='ggo_tensor_cast' mangled-name='ggo_tensor_cast' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_cast'>
      <parameter type-id='99b67505'/>
      <parameter type-id='0c467667'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_contiguous' mangled-name='ggo_tensor_contiguous' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_contiguous'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_reshape' mangled-name='ggo_tensor_reshape' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_reshape'>
      <parameter type-id='99b67505'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_permute' mangled-name='ggo_tensor_permute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_permute'>
      <parameter type-id='99b67505'/>
      <parameter type-id='6d60f45d'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_transpose' mangled-name='ggo_tensor_transpose' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_transpose'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_swapaxes' mangled-name='ggo_tensor_swapaxes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_swapaxes'>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_slice' mangled-name='ggo_tensor_slice' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_slice'>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_broadcast_to' mangled-name='ggo_tensor_broadcast_to' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_broadcast_to'>
      <parameter type-id='99b67505'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_squeeze' mangled-name='ggo_tensor_squeeze' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_squeeze'>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_expand_dims' mangled-name='ggo_tensor_expand_dims' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_expand_dims'>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_take' mangled-name='ggo_tensor_take' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_take'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_concat' mangled-name='ggo_tensor_concat' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_concat'>
      <parameter type-id='293a78fd'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_write' mangled-name='ggo_tensor_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_write'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_write_ring' mangled-name='ggo_tensor_write_ring' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_write_ring'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_select' mangled-name='ggo_tensor_select' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_select'>
      <parameter type-id='99b67505'/>
      <parameter type-id='293a78fd'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_flatten' mangled-name='ggo_tensor_flatten' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_flatten'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-logic.c' language='LANG_C11'>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a55336c'/>
    <function-decl name='ggo_tensor_equal' mangled-name='ggo_tensor_equal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_equal'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_not_equal' mangled-name='ggo_tensor_not_equal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_not_equal'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_less' mangled-name='ggo_tensor_less' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_less'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_less_equal' mangled-name='ggo_tensor_less_equal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_less_equal'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_greater' mangled-name='ggo_tensor_greater' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_greater'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_greater_equal' mangled-name='ggo_tensor_greater_equal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_greater_equal'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_isnan' mangled-name='ggo_tensor_isnan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_isnan'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_isinf' mangled-name='ggo_tensor_isinf' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_isinf'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_logical_not' mangled-name='ggo_tensor_logical_not' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_logical_not'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_logical_and' mangled-name='ggo_tensor_logical_and' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_logical_and'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_logical_or' mangled-name='ggo_tensor_logical_or' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_logical_or'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_logical_xor' mangled-name='ggo_tensor_logical_xor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_logical_xor'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_bitwise_not' mangled-name='ggo_tensor_bitwise_not' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_bitwise_not'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_bitwise_and' mangled-name='ggo_tensor_bitwise_and' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_bitwise_and'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_bitwise_or' mangled-name='ggo_tensor_bitwise_or' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_bitwise_or'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_bitwise_xor' mangled-name='ggo_tensor_bitwise_xor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_bitwise_xor'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_left_shift' mangled-name='ggo_tensor_left_shift' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_left_shift'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_right_shift' mangled-name='ggo_tensor_right_shift' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_right_shift'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_where' mangled-name='ggo_tensor_where' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_where'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-math.c' language='LANG_C11'>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a55336d'/>
    <function-decl name='ggo_tensor_sqrt' mangled-name='ggo_tensor_sqrt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_sqrt'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_rsqrt' mangled-name='ggo_tensor_rsqrt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_rsqrt'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_reciprocal' mangled-name='ggo_tensor_reciprocal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_reciprocal'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_exp' mangled-name='ggo_tensor_exp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_exp'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_log' mangled-name='ggo_tensor_log' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_log'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_sin' mangled-name='ggo_tensor_sin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_sin'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_cos' mangled-name='ggo_tensor_cos' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_cos'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_tan' mangled-name='ggo_tensor_tan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_tan'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_arcsin' mangled-name='ggo_tensor_arcsin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_arcsin'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_arccos' mangled-name='ggo_tensor_arccos' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_arccos'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_arctan' mangled-name='ggo_tensor_arctan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_arctan'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_sinh' mangled-name='ggo_tensor_sinh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_sinh'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_cosh' mangled-name='ggo_tensor_cosh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_cosh'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_tanh' mangled-name='ggo_tensor_tanh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_tanh'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_arcsinh' mangled-name='ggo_tensor_arcsinh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_arcsinh'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_arccosh' mangled-name='ggo_tensor_arccosh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_arccosh'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_arctanh' mangled-name='ggo_tensor_arctanh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_arctanh'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_erf' mangled-name='ggo_tensor_erf' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_erf'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_relu' mangled-name='ggo_tensor_relu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_relu'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_sigmoid' mangled-name='ggo_tensor_sigmoid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_sigmoid'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_softplus' mangled-name='ggo_tensor_softplus' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_softplus'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_silu' mangled-name='ggo_tensor_silu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_silu'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_gelu' mangled-name='ggo_tensor_gelu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_gelu'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_gelu_tanh' mangled-name='ggo_tensor_gelu_tanh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_gelu_tanh'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-matmul.c' language='LANG_C11'>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a55336e'/>
    <function-decl name='ggo_tensor_matmul' mangled-name='ggo_tensor_matmul' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_matmul'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_indexed_matmul' mangled-name='ggo_tensor_indexed_matmul' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_indexed_matmul'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-neural.c' language='LANG_C11'>
    <enum-decl name='GgoRopePairing' naming-typedef-id='730aa529' id='491ce905'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_ROPE_PAIRING_INVALID' value='0'/>
      <enumerator name='GGO_ROPE_PAIRING_HALVES' value='1'/>
      <enumerator name='GGO_ROPE_PAIRING_ADJACENT' value='2'/>
    </enum-decl>
    <typedef-decl name='GgoRopePairing' type-id='491ce905' id='730aa529'/>
    <class-decl name='_GgoAttentionOptions' is-struct='yes' visibility='default' is-declaration-only='yes' id='dcc2f70d'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a55336f'/>
    <function-decl name='ggo_tensor_softmax' mangled-name='ggo_tensor_softmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_softmax'>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_log_softmax' mangled-name='ggo_tensor_log_softmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_log_softmax'>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_layer_norm' mangled-name='ggo_tensor_layer_norm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_layer_norm'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_rms_norm' mangled-name='ggo_tensor_rms_norm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_rms_norm'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_rope' mangled-name='ggo_tensor_rope' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_rope'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='730aa529'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_attention' mangled-name='ggo_tensor_attention' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_attention'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='5f0ec23a'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_linear_attention' mangled-name='ggo_tensor_linear_attention' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_linear_attention'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-attention-options.c' language='LANG_C11'>
    <typedef-decl name='GgoAttentionOptions' type-id='dcc2f70e' id='b611163f'/>
    <pointer-type-def type-id='b611163f' size-in-bits='64' id='5f0ec23a'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553370'/>
    <class-decl name='_GgoAttentionOptions' is-struct='yes' visibility='default' is-declaration-only='yes' id='dcc2f70e'/>
    <function-decl name='ggo_attention_options_get_type' mangled-name='ggo_attention_options_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_attention_options_new' mangled-name='ggo_attention_options_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_new'>
      <return type-id='5f0ec23a'/>
    </function-decl>
    <function-decl name='ggo_attention_options_get_causal' mangled-name='ggo_attention_options_get_causal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_get_causal'>
      <parameter type-id='5f0ec23a'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_attention_options_set_causal' mangled-name='ggo_attention_options_set_causal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_set_causal'>
      <parameter type-id='5f0ec23a'/>
      <parameter type-id='b439c6cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_attention_options_get_scale' mangled-name='ggo_attention_options_get_scale' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_get_scale'>
      <parameter type-id='5f0ec23a'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='ggo_attention_options_set_scale' mangled-name='ggo_attention_options_set_scale' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_set_scale'>
      <parameter type-id='5f0ec23a'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_attention_options_get_window' mangled-name='ggo_attention_options_get_window' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_get_window'>
      <parameter type-id='5f0ec23a'/>
      <return type-id='fbe68e48'/>
    </function-decl>
    <function-decl name='ggo_attention_options_set_window' mangled-name='ggo_attention_options_set_window' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_set_window'>
      <parameter type-id='5f0ec23a'/>
      <parameter type-id='fbe68e48'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_attention_options_get_length' mangled-name='ggo_attention_options_get_length' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_get_length'>
      <parameter type-id='5f0ec23a'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_attention_options_set_length' mangled-name='ggo_attention_options_set_length' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_set_length'>
      <parameter type-id='5f0ec23a'/>
      <parameter type-id='99b67505'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_attention_options_get_mask' mangled-name='ggo_attention_options_get_mask' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_get_mask'>
      <parameter type-id='5f0ec23a'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_attention_options_set_mask' mangled-name='ggo_attention_options_set_mask' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_set_mask'>
      <parameter type-id='5f0ec23a'/>
      <parameter type-id='99b67505'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_attention_options_get_sinks' mangled-name='ggo_attention_options_get_sinks' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_get_sinks'>
      <parameter type-id='5f0ec23a'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_attention_options_set_sinks' mangled-name='ggo_attention_options_set_sinks' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_set_sinks'>
      <parameter type-id='5f0ec23a'/>
      <parameter type-id='99b67505'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_attention_options_get_ring' mangled-name='ggo_attention_options_get_ring' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_get_ring'>
      <parameter type-id='5f0ec23a'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_attention_options_set_ring' mangled-name='ggo_attention_options_set_ring' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_attention_options_set_ring'>
      <parameter type-id='5f0ec23a'/>
      <parameter type-id='b439c6cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-resize-options.c' language='LANG_C11'>
    <typedef-decl name='GgoResizeOptions' type-id='c4adc795' id='a34b58cb'/>
    <pointer-type-def type-id='a34b58cb' size-in-bits='64' id='06ee03e8'/>
    <class-decl name='_GgoResizeOptions' is-struct='yes' visibility='default' is-declaration-only='yes' id='c4adc795'/>
    <function-decl name='ggo_resize_options_get_type' mangled-name='ggo_resize_options_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_resize_options_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_resize_options_new' mangled-name='ggo_resize_options_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_resize_options_new'>
      <return type-id='06ee03e8'/>
    </function-decl>
    <function-decl name='ggo_resize_options_set_scales' mangled-name='ggo_resize_options_set_scales' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_resize_options_set_scales'>
      <parameter type-id='06ee03e8'/>
      <parameter type-id='a6370261'/>
      <parameter type-id='8e405c40'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_resize_options_set_region' mangled-name='ggo_resize_options_set_region' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_resize_options_set_region'>
      <parameter type-id='06ee03e8'/>
      <parameter type-id='a6370261'/>
      <parameter type-id='8e405c40'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-window-options.c' language='LANG_C11'>
    <typedef-decl name='GgoWindowOptions' type-id='9210fc71' id='a32b0f13'/>
    <pointer-type-def type-id='a32b0f13' size-in-bits='64' id='8f1a7494'/>
    <class-decl name='_GgoWindowOptions' is-struct='yes' visibility='default' is-declaration-only='yes' id='9210fc71'/>
    <function-decl name='ggo_window_options_get_type' mangled-name='ggo_window_options_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_window_options_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_window_options_new' mangled-name='ggo_window_options_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_window_options_new'>
      <return type-id='8f1a7494'/>
    </function-decl>
    <function-decl name='ggo_window_options_set_strides' mangled-name='ggo_window_options_set_strides' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_window_options_set_strides'>
      <parameter type-id='8f1a7494'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_window_options_set_dilations' mangled-name='ggo_window_options_set_dilations' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_window_options_set_dilations'>
      <parameter type-id='8f1a7494'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_window_options_set_padding' mangled-name='ggo_window_options_set_padding' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_window_options_set_padding'>
      <parameter type-id='8f1a7494'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_window_options_set_output_padding' mangled-name='ggo_window_options_set_output_padding' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_window_options_set_output_padding'>
      <parameter type-id='8f1a7494'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-backend.c' language='LANG_C11'>
    <typedef-decl name='GgoBackend' type-id='82512433' id='809df225'/>
    <pointer-type-def type-id='809df225' size-in-bits='64' id='86b9a8f2'/>
    <class-decl name='_GgoBackend' is-struct='yes' visibility='default' is-declaration-only='yes' id='82512433'/>
    <function-decl name='ggo_backend_get_type' mangled-name='ggo_backend_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_backend_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_backend_list' mangled-name='ggo_backend_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_backend_list'>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_backend_get_name' mangled-name='ggo_backend_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_backend_get_name'>
      <parameter type-id='86b9a8f2'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_backend_get_version' mangled-name='ggo_backend_get_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_backend_get_version'>
      <parameter type-id='86b9a8f2'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_backend_get_features' mangled-name='ggo_backend_get_features' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_backend_get_features'>
      <parameter type-id='86b9a8f2'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_backend_list_devices' mangled-name='ggo_backend_list_devices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_backend_list_devices'>
      <parameter type-id='86b9a8f2'/>
      <return type-id='1631c805'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-compute-graph.c' language='LANG_C11'>
    <typedef-decl name='GgoComputeGraph' type-id='bcc6f396' id='d5c78a84'/>
    <pointer-type-def type-id='d5c78a84' size-in-bits='64' id='e2c49d0f'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553371'/>
    <class-decl name='_GgoComputeGraph' is-struct='yes' visibility='default' is-declaration-only='yes' id='bcc6f396'/>
    <function-decl name='ggo_compute_graph_get_type' mangled-name='ggo_compute_graph_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_graph_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_compute_graph_new' mangled-name='ggo_compute_graph_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_graph_new'>
      <parameter type-id='293a78fd'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='e2c49d0f'/>
    </function-decl>
    <function-decl name='ggo_compute_graph_get_outputs' mangled-name='ggo_compute_graph_get_outputs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_graph_get_outputs'>
      <parameter type-id='e2c49d0f'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_compute_graph_get_inputs' mangled-name='ggo_compute_graph_get_inputs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_graph_get_inputs'>
      <parameter type-id='e2c49d0f'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_compute_graph_get_nodes' mangled-name='ggo_compute_graph_get_nodes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_graph_get_nodes'>
      <parameter type-id='e2c49d0f'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_compute_graph_get_label' mangled-name='ggo_compute_graph_get_label' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_graph_get_label'>
      <parameter type-id='e2c49d0f'/>
      <parameter type-id='99b67505'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_compute_graph_release' mangled-name='ggo_compute_graph_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_graph_release'>
      <parameter type-id='e2c49d0f'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-compute-plan-explain.c' language='LANG_C11'>
    <class-decl name='_GCancellable' size-in-bits='256' is-struct='yes' visibility='default' id='7fa518f7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='parent_instance' type-id='8fa4358e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='priv' type-id='2bb9090b' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='GAsyncReadyCallback' type-id='5eac77b8' id='22b387c5'/>
    <typedef-decl name='GAsyncResult' type-id='cb594c25' id='af82cce2'/>
    <typedef-decl name='GCancellable' type-id='7fa518f7' id='19227389'/>
    <typedef-decl name='GCancellablePrivate' type-id='90abd492' id='0ac046b0'/>
    <typedef-decl name='GgoComputePlan' type-id='449e85d6' id='d989b1d3'/>
    <pointer-type-def type-id='af82cce2' size-in-bits='64' id='7c08a9eb'/>
    <pointer-type-def type-id='19227389' size-in-bits='64' id='1c91a096'/>
    <pointer-type-def type-id='0ac046b0' size-in-bits='64' id='2bb9090b'/>
    <pointer-type-def type-id='8fa4358e' size-in-bits='64' id='99f6c59d'/>
    <pointer-type-def type-id='d989b1d3' size-in-bits='64' id='12dbfee0'/>
    <pointer-type-def type-id='aa709c1e' size-in-bits='64' id='5eac77b8'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c25'/>
    <class-decl name='_GCancellablePrivate' is-struct='yes' visibility='default' is-declaration-only='yes' id='90abd492'/>
    <class-decl name='_GgoComputePlan' is-struct='yes' visibility='default' is-declaration-only='yes' id='449e85d6'/>
    <function-decl name='ggo_compute_plan_explain' mangled-name='ggo_compute_plan_explain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_explain'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_explain_full' mangled-name='ggo_compute_plan_explain_full' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_explain_full'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_explain_full_async' mangled-name='ggo_compute_plan_explain_full_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_explain_full_async'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_explain_full_finish' mangled-name='ggo_compute_plan_explain_full_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_explain_full_finish'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_list_steps' mangled-name='ggo_compute_plan_list_steps' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_list_steps'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_list_steps_async' mangled-name='ggo_compute_plan_list_steps_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_list_steps_async'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_list_steps_finish' mangled-name='ggo_compute_plan_list_steps_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_list_steps_finish'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_count_computed_nodes' mangled-name='ggo_compute_plan_count_computed_nodes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_count_computed_nodes'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='fbe68e48'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-compute-plan-run.c' language='LANG_C11'>
    <typedef-decl name='GHashTable' type-id='16c77625' id='f6cea797'/>
    <pointer-type-def type-id='f6cea797' size-in-bits='64' id='2b60fe9c'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c26'/>
    <class-decl name='_GHashTable' is-struct='yes' visibility='default' is-declaration-only='yes' id='16c77625'/>
    <class-decl name='_GgoComputePlan' is-struct='yes' visibility='default' is-declaration-only='yes' id='449e85d7'/>
    <function-decl name='ggo_compute_plan_prepare' mangled-name='ggo_compute_plan_prepare' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_prepare'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_prepare_async' mangled-name='ggo_compute_plan_prepare_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_prepare_async'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_prepare_finish' mangled-name='ggo_compute_plan_prepare_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_prepare_finish'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_compute' mangled-name='ggo_compute_plan_compute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_compute'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='2b60fe9c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_compute_async' mangled-name='ggo_compute_plan_compute_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_compute_async'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='2b60fe9c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_compute_finish' mangled-name='ggo_compute_plan_compute_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_compute_finish'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-compute-plan-settings.c' language='LANG_C11'>
    <typedef-decl name='GDestroyNotify' type-id='b7f9d8e6' id='8520c980'/>
    <typedef-decl name='GgoAbortFunc' type-id='b9b212f5' id='163a5621'/>
    <typedef-decl name='GgoExecutorStartFunc' type-id='cdaff077' id='6b9aaa44'/>
    <typedef-decl name='GgoExecutorWaitFunc' type-id='b7f9d8e6' id='e671f81d'/>
    <typedef-decl name='GgoJobFunc' type-id='b7f9d8e6' id='1864fa88'/>
    <pointer-type-def type-id='26a90f95' size-in-bits='64' id='9b23c9ad'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <pointer-type-def type-id='9efbfb11' size-in-bits='64' id='b9b212f5'/>
    <pointer-type-def type-id='bc165403' size-in-bits='64' id='cdaff077'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <function-decl name='ggo_compute_plan_get_n_threads' mangled-name='ggo_compute_plan_get_n_threads' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_get_n_threads'>
      <parameter type-id='12dbfee0'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_set_n_threads' mangled-name='ggo_compute_plan_set_n_threads' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_set_n_threads'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_get_priority' mangled-name='ggo_compute_plan_get_priority' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_get_priority'>
      <parameter type-id='12dbfee0'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_set_priority' mangled-name='ggo_compute_plan_set_priority' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_set_priority'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_get_profiling' mangled-name='ggo_compute_plan_get_profiling' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_get_profiling'>
      <parameter type-id='12dbfee0'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_set_profiling' mangled-name='ggo_compute_plan_set_profiling' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_set_profiling'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='b439c6cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_get_fusion' mangled-name='ggo_compute_plan_get_fusion' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_get_fusion'>
      <parameter type-id='12dbfee0'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_set_fusion' mangled-name='ggo_compute_plan_set_fusion' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_set_fusion'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='b439c6cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_get_folding' mangled-name='ggo_compute_plan_get_folding' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_get_folding'>
      <parameter type-id='12dbfee0'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_set_folding' mangled-name='ggo_compute_plan_set_folding' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_set_folding'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='b439c6cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_dup_backends' mangled-name='ggo_compute_plan_dup_backends' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_dup_backends'>
      <parameter type-id='12dbfee0'/>
      <return type-id='9b23c9ad'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_set_backends' mangled-name='ggo_compute_plan_set_backends' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_set_backends'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='13956559'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_observe' mangled-name='ggo_compute_plan_observe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_observe'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_unobserve' mangled-name='ggo_compute_plan_unobserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_unobserve'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_set_abort_func' mangled-name='ggo_compute_plan_set_abort_func' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_set_abort_func'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='163a5621'/>
      <parameter type-id='192c673e'/>
      <parameter type-id='8520c980'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_set_executor' mangled-name='ggo_compute_plan_set_executor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_set_executor'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='6b9aaa44'/>
      <parameter type-id='e671f81d'/>
      <parameter type-id='192c673e'/>
      <parameter type-id='8520c980'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_unset_executor' mangled-name='ggo_compute_plan_unset_executor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_unset_executor'>
      <parameter type-id='12dbfee0'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='9efbfb11'>
      <parameter type-id='192c673e'/>
      <return type-id='b439c6cb'/>
    </function-type>
    <function-type size-in-bits='64' id='bc165403'>
      <parameter type-id='1864fa88'/>
      <parameter type-id='192c673e'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-compute-plan.c' language='LANG_C11'>
    <class-decl name='_GgoComputeGraph' is-struct='yes' visibility='default' is-declaration-only='yes' id='bcc6f397'/>
    <function-decl name='ggo_compute_plan_get_type' mangled-name='ggo_compute_plan_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_new' mangled-name='ggo_compute_plan_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_new'>
      <parameter type-id='e2c49d0f'/>
      <return type-id='12dbfee0'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_get_graph' mangled-name='ggo_compute_plan_get_graph' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_get_graph'>
      <parameter type-id='12dbfee0'/>
      <return type-id='e2c49d0f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_get_arena_size' mangled-name='ggo_compute_plan_get_arena_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_get_arena_size'>
      <parameter type-id='12dbfee0'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_release' mangled-name='ggo_compute_plan_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_release'>
      <parameter type-id='12dbfee0'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_plan_stop' mangled-name='ggo_compute_plan_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_plan_stop'>
      <parameter type-id='12dbfee0'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-device.c' language='LANG_C11'>
    <enum-decl name='GgoDeviceKind' naming-typedef-id='112e7b4b' id='2c74605f'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_DEVICE_KIND_DISCRETE' value='0'/>
      <enumerator name='GGO_DEVICE_KIND_INTEGRATED' value='1'/>
      <enumerator name='GGO_DEVICE_KIND_VIRTUAL' value='2'/>
      <enumerator name='GGO_DEVICE_KIND_SOFTWARE' value='3'/>
    </enum-decl>
    <typedef-decl name='GgoDevice' type-id='d1b49597' id='7e049dbd'/>
    <typedef-decl name='GgoDeviceKind' type-id='2c74605f' id='112e7b4b'/>
    <pointer-type-def type-id='7e049dbd' size-in-bits='64' id='74e2a21c'/>
    <class-decl name='_GgoDevice' is-struct='yes' visibility='default' is-declaration-only='yes' id='d1b49597'/>
    <function-decl name='ggo_device_get_type' mangled-name='ggo_device_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_device_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_device_get_name' mangled-name='ggo_device_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_device_get_name'>
      <parameter type-id='74e2a21c'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_device_get_kind' mangled-name='ggo_device_get_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_device_get_kind'>
      <parameter type-id='74e2a21c'/>
      <return type-id='112e7b4b'/>
    </function-decl>
    <function-decl name='ggo_device_get_memory_size' mangled-name='ggo_device_get_memory_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_device_get_memory_size'>
      <parameter type-id='74e2a21c'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-plan-step.c' language='LANG_C11'>
    <typedef-decl name='GgoPlanStep' type-id='48604af4' id='baaa9052'/>
    <pointer-type-def type-id='baaa9052' size-in-bits='64' id='dc9ecc4d'/>
    <class-decl name='_GgoPlanStep' is-struct='yes' visibility='default' is-declaration-only='yes' id='48604af4'/>
    <function-decl name='ggo_plan_step_get_type' mangled-name='ggo_plan_step_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_plan_step_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_plan_step_get_operation' mangled-name='ggo_plan_step_get_operation' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_plan_step_get_operation'>
      <parameter type-id='dc9ecc4d'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_plan_step_get_node_names' mangled-name='ggo_plan_step_get_node_names' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_plan_step_get_node_names'>
      <parameter type-id='dc9ecc4d'/>
      <return type-id='13956559'/>
    </function-decl>
    <function-decl name='ggo_plan_step_get_node_operations' mangled-name='ggo_plan_step_get_node_operations' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_plan_step_get_node_operations'>
      <parameter type-id='dc9ecc4d'/>
      <return type-id='13956559'/>
    </function-decl>
    <function-decl name='ggo_plan_step_get_added' mangled-name='ggo_plan_step_get_added' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_plan_step_get_added'>
      <parameter type-id='dc9ecc4d'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_plan_step_get_backend' mangled-name='ggo_plan_step_get_backend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_plan_step_get_backend'>
      <parameter type-id='dc9ecc4d'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_plan_step_get_reason' mangled-name='ggo_plan_step_get_reason' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_plan_step_get_reason'>
      <parameter type-id='dc9ecc4d'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_plan_step_get_packing' mangled-name='ggo_plan_step_get_packing' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_plan_step_get_packing'>
      <parameter type-id='dc9ecc4d'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_plan_step_get_packed_size' mangled-name='ggo_plan_step_get_packed_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_plan_step_get_packed_size'>
      <parameter type-id='dc9ecc4d'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='ggo_plan_step_get_result_size' mangled-name='ggo_plan_step_get_result_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_plan_step_get_result_size'>
      <parameter type-id='dc9ecc4d'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='ggo_plan_step_get_in_arena' mangled-name='ggo_plan_step_get_in_arena' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_plan_step_get_in_arena'>
      <parameter type-id='dc9ecc4d'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_plan_step_get_n_tiles' mangled-name='ggo_plan_step_get_n_tiles' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_plan_step_get_n_tiles'>
      <parameter type-id='dc9ecc4d'/>
      <return type-id='fbe68e48'/>
    </function-decl>
    <function-decl name='ggo_plan_step_get_ran' mangled-name='ggo_plan_step_get_ran' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_plan_step_get_ran'>
      <parameter type-id='dc9ecc4d'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-evaluate.c' language='LANG_C11'>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c27'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553372'/>
    <function-decl name='ggo_tensor_evaluate' mangled-name='ggo_tensor_evaluate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_evaluate'>
      <parameter type-id='99b67505'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_evaluate_async' mangled-name='ggo_tensor_evaluate_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_evaluate_async'>
      <parameter type-id='99b67505'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_tensor_evaluate_finish' mangled-name='ggo_tensor_evaluate_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_evaluate_finish'>
      <parameter type-id='99b67505'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-read.c' language='LANG_C11'>
    <pointer-type-def type-id='a0eb0f08' size-in-bits='64' id='7408d286'/>
    <pointer-type-def type-id='b439c6cb' size-in-bits='64' id='eeaec2ec'/>
    <pointer-type-def type-id='fbe68e48' size-in-bits='64' id='73cc2c2d'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7d6'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553373'/>
    <function-decl name='ggo_tensor_peek_bytes' mangled-name='ggo_tensor_peek_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_peek_bytes'>
      <parameter type-id='99b67505'/>
      <parameter type-id='eeaec2ec'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='071db145'/>
    </function-decl>
    <function-decl name='ggo_tensor_get_bytes' mangled-name='ggo_tensor_get_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_get_bytes'>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='071db145'/>
    </function-decl>
    <function-decl name='ggo_tensor_to_doubles' mangled-name='ggo_tensor_to_doubles' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_to_doubles'>
      <parameter type-id='99b67505'/>
      <parameter type-id='61c923d7'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='7408d286'/>
    </function-decl>
    <function-decl name='ggo_tensor_to_ints' mangled-name='ggo_tensor_to_ints' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_to_ints'>
      <parameter type-id='99b67505'/>
      <parameter type-id='61c923d7'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='73cc2c2d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-leaves.c' language='LANG_C11'>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='_GError' size-in-bits='128' is-struct='yes' visibility='default' id='cea522cb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='domain' type-id='579b8af9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='code' type-id='020cdf12' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='message' type-id='05ed1720' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='GBytes' type-id='4f4bc7d7' id='ab9435a8'/>
    <typedef-decl name='GError' type-id='cea522cb' id='cadf50d5'/>
    <typedef-decl name='GgoTensor' type-id='9a553374' id='15b48a3e'/>
    <typedef-decl name='gchar' type-id='a84c031d' id='7f1f37e9'/>
    <typedef-decl name='gint' type-id='95e97e5e' id='020cdf12'/>
    <typedef-decl name='gint64' type-id='95e97e5f' id='fbe68e48'/>
    <pointer-type-def type-id='ab9435a8' size-in-bits='64' id='071db145'/>
    <pointer-type-def type-id='cadf50d5' size-in-bits='64' id='10974d2e'/>
    <pointer-type-def type-id='10974d2e' size-in-bits='64' id='222e3d4c'/>
    <pointer-type-def type-id='15b48a3e' size-in-bits='64' id='99b67505'/>
    <qualified-type-def type-id='a0eb0f08' const='yes' id='c80c3491'/>
    <pointer-type-def type-id='c80c3491' size-in-bits='64' id='a6370261'/>
    <qualified-type-def type-id='fbe68e48' const='yes' id='00425778'/>
    <pointer-type-def type-id='00425778' size-in-bits='64' id='ba6f7616'/>
    <pointer-type-def type-id='7f1f37e9' size-in-bits='64' id='05ed1720'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7d7'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553374'/>
    <function-decl name='ggo_tensor_new_input' mangled-name='ggo_tensor_new_input' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_new_input'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='0c467667'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_new_state' mangled-name='ggo_tensor_new_state' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_new_state'>
      <parameter type-id='0c467667'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_new_from_bytes' mangled-name='ggo_tensor_new_from_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_new_from_bytes'>
      <parameter type-id='0c467667'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='071db145'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_new_borrowing_bytes' mangled-name='ggo_tensor_new_borrowing_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_new_borrowing_bytes'>
      <parameter type-id='0c467667'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='071db145'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_new_from_doubles' mangled-name='ggo_tensor_new_from_doubles' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_new_from_doubles'>
      <parameter type-id='0c467667'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='a6370261'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_new_from_ints' mangled-name='ggo_tensor_new_from_ints' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_new_from_ints'>
      <parameter type-id='0c467667'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_new_scalar' mangled-name='ggo_tensor_new_scalar' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_new_scalar'>
      <parameter type-id='0c467667'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_scalar_like' mangled-name='ggo_tensor_scalar_like' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_scalar_like'>
      <parameter type-id='99b67505'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor.c' language='LANG_C11'>
    <class-decl name='_GPtrArray' size-in-bits='128' is-struct='yes' visibility='default' id='89f38bac'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pdata' type-id='cba5b1bf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='len' type-id='f46be515' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='GPtrArray' type-id='89f38bac' id='c0afd4f6'/>
    <typedef-decl name='gboolean' type-id='020cdf12' id='b439c6cb'/>
    <typedef-decl name='gpointer' type-id='eaa32e2f' id='192c673e'/>
    <typedef-decl name='guint' type-id='f0981eeb' id='f46be515'/>
    <pointer-type-def type-id='c0afd4f6' size-in-bits='64' id='1631c805'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <pointer-type-def type-id='192c673e' size-in-bits='64' id='cba5b1bf'/>
    <pointer-type-def type-id='8e405c40' size-in-bits='64' id='61c923d7'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='ggo_tensor_get_type' mangled-name='ggo_tensor_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_tensor_get_data_type' mangled-name='ggo_tensor_get_data_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_get_data_type'>
      <parameter type-id='99b67505'/>
      <return type-id='0c467667'/>
    </function-decl>
    <function-decl name='ggo_tensor_get_shape' mangled-name='ggo_tensor_get_shape' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_get_shape'>
      <parameter type-id='99b67505'/>
      <parameter type-id='61c923d7'/>
      <return type-id='ba6f7616'/>
    </function-decl>
    <function-decl name='ggo_tensor_get_rank' mangled-name='ggo_tensor_get_rank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_get_rank'>
      <parameter type-id='99b67505'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_tensor_get_n_elements' mangled-name='ggo_tensor_get_n_elements' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_get_n_elements'>
      <parameter type-id='99b67505'/>
      <return type-id='fbe68e48'/>
    </function-decl>
    <function-decl name='ggo_tensor_get_byte_size' mangled-name='ggo_tensor_get_byte_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_get_byte_size'>
      <parameter type-id='99b67505'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='ggo_tensor_is_result' mangled-name='ggo_tensor_is_result' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_is_result'>
      <parameter type-id='99b67505'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_tensor_get_name' mangled-name='ggo_tensor_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_get_name'>
      <parameter type-id='99b67505'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_tensor_set_name' mangled-name='ggo_tensor_set_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_set_name'>
      <parameter type-id='99b67505'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_tensor_named' mangled-name='ggo_tensor_named' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_named'>
      <parameter type-id='99b67505'/>
      <parameter type-id='80f4b756'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_get_id' mangled-name='ggo_tensor_get_id' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_get_id'>
      <parameter type-id='99b67505'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='ggo_tensor_get_operation' mangled-name='ggo_tensor_get_operation' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_get_operation'>
      <parameter type-id='99b67505'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_tensor_get_operands' mangled-name='ggo_tensor_get_operands' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_get_operands'>
      <parameter type-id='99b67505'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_tensor_to_string' mangled-name='ggo_tensor_to_string' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_to_string'>
      <parameter type-id='99b67505'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_tensor_release' mangled-name='ggo_tensor_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_release'>
      <parameter type-id='99b67505'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_get_allocated_bytes' mangled-name='ggo_get_allocated_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_get_allocated_bytes'>
      <return type-id='bbb9c8d7'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-comparison.c' language='LANG_C11'>
    <typedef-decl name='GgoComparison' type-id='dbce9498' id='a5152c76'/>
    <typedef-decl name='GgoTracedNode' type-id='56107616' id='d8d6fb0c'/>
    <pointer-type-def type-id='a5152c76' size-in-bits='64' id='b1b2994d'/>
    <pointer-type-def type-id='d8d6fb0c' size-in-bits='64' id='a6ffbe8b'/>
    <class-decl name='_GgoTracedNode' is-struct='yes' visibility='default' is-declaration-only='yes' id='56107616'/>
    <class-decl name='_GgoComparison' is-struct='yes' visibility='default' is-declaration-only='yes' id='dbce9498'/>
    <function-decl name='ggo_comparison_get_type' mangled-name='ggo_comparison_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_comparison_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_comparison_get_first_divergent' mangled-name='ggo_comparison_get_first_divergent' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_comparison_get_first_divergent'>
      <parameter type-id='b1b2994d'/>
      <return type-id='a6ffbe8b'/>
    </function-decl>
    <function-decl name='ggo_comparison_get_difference' mangled-name='ggo_comparison_get_difference' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_comparison_get_difference'>
      <parameter type-id='b1b2994d'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='ggo_comparison_get_compared' mangled-name='ggo_comparison_get_compared' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_comparison_get_compared'>
      <parameter type-id='b1b2994d'/>
      <return type-id='13956559'/>
    </function-decl>
    <function-decl name='ggo_comparison_get_missing' mangled-name='ggo_comparison_get_missing' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_comparison_get_missing'>
      <parameter type-id='b1b2994d'/>
      <return type-id='13956559'/>
    </function-decl>
    <function-decl name='ggo_comparison_to_string' mangled-name='ggo_comparison_to_string' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_comparison_to_string'>
      <parameter type-id='b1b2994d'/>
      <return type-id='26a90f95'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-dot.c' language='LANG_C11'>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c28'/>
    <class-decl name='_GgoComputeGraph' is-struct='yes' visibility='default' is-declaration-only='yes' id='bcc6f398'/>
    <function-decl name='ggo_compute_graph_to_dot' mangled-name='ggo_compute_graph_to_dot' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_graph_to_dot'>
      <parameter type-id='e2c49d0f'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_compute_graph_to_dot_async' mangled-name='ggo_compute_graph_to_dot_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_graph_to_dot_async'>
      <parameter type-id='e2c49d0f'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_compute_graph_to_dot_finish' mangled-name='ggo_compute_graph_to_dot_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_compute_graph_to_dot_finish'>
      <parameter type-id='e2c49d0f'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='26a90f95'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-profile-entry.c' language='LANG_C11'>
    <typedef-decl name='GgoProfileEntry' type-id='ae0e2ec2' id='0ac3fcac'/>
    <pointer-type-def type-id='0ac3fcac' size-in-bits='64' id='a0fe2bff'/>
    <class-decl name='_GgoProfileEntry' is-struct='yes' visibility='default' is-declaration-only='yes' id='ae0e2ec2'/>
    <function-decl name='ggo_profile_entry_get_type' mangled-name='ggo_profile_entry_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_entry_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_profile_entry_get_name' mangled-name='ggo_profile_entry_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_entry_get_name'>
      <parameter type-id='a0fe2bff'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_profile_entry_get_operation' mangled-name='ggo_profile_entry_get_operation' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_entry_get_operation'>
      <parameter type-id='a0fe2bff'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_profile_entry_get_nanoseconds' mangled-name='ggo_profile_entry_get_nanoseconds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_entry_get_nanoseconds'>
      <parameter type-id='a0fe2bff'/>
      <return type-id='fbe68e48'/>
    </function-decl>
    <function-decl name='ggo_profile_entry_get_n_tiles' mangled-name='ggo_profile_entry_get_n_tiles' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_entry_get_n_tiles'>
      <parameter type-id='a0fe2bff'/>
      <return type-id='fbe68e48'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-profile.c' language='LANG_C11'>
    <typedef-decl name='GgoProfile' type-id='d85f1a2a' id='7a5dc588'/>
    <pointer-type-def type-id='7a5dc588' size-in-bits='64' id='62603f11'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c29'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b391d'/>
    <class-decl name='_GgoComputePlan' is-struct='yes' visibility='default' is-declaration-only='yes' id='449e85d8'/>
    <class-decl name='_GgoProfile' is-struct='yes' visibility='default' is-declaration-only='yes' id='d85f1a2a'/>
    <function-decl name='ggo_profile_get_type' mangled-name='ggo_profile_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_profile_collect' mangled-name='ggo_profile_collect' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_collect'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='62603f11'/>
    </function-decl>
    <function-decl name='ggo_profile_collect_async' mangled-name='ggo_profile_collect_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_collect_async'>
      <parameter type-id='12dbfee0'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_profile_collect_finish' mangled-name='ggo_profile_collect_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_collect_finish'>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='62603f11'/>
    </function-decl>
    <function-decl name='ggo_profile_get_nodes' mangled-name='ggo_profile_get_nodes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_get_nodes'>
      <parameter type-id='62603f11'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_profile_get_operations' mangled-name='ggo_profile_get_operations' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_get_operations'>
      <parameter type-id='62603f11'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_profile_get_nanoseconds' mangled-name='ggo_profile_get_nanoseconds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_get_nanoseconds'>
      <parameter type-id='62603f11'/>
      <return type-id='fbe68e48'/>
    </function-decl>
    <function-decl name='ggo_profile_to_string' mangled-name='ggo_profile_to_string' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_to_string'>
      <parameter type-id='62603f11'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_profile_save' mangled-name='ggo_profile_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_save'>
      <parameter type-id='62603f11'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_profile_save_async' mangled-name='ggo_profile_save_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_save_async'>
      <parameter type-id='62603f11'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_profile_save_finish' mangled-name='ggo_profile_save_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_profile_save_finish'>
      <parameter type-id='62603f11'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-traced-node.c' language='LANG_C11'>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553375'/>
    <function-decl name='ggo_traced_node_get_type' mangled-name='ggo_traced_node_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_traced_node_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_traced_node_get_name' mangled-name='ggo_traced_node_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_traced_node_get_name'>
      <parameter type-id='a6ffbe8b'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_traced_node_get_operation' mangled-name='ggo_traced_node_get_operation' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_traced_node_get_operation'>
      <parameter type-id='a6ffbe8b'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_traced_node_get_data_type' mangled-name='ggo_traced_node_get_data_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_traced_node_get_data_type'>
      <parameter type-id='a6ffbe8b'/>
      <return type-id='0c467667'/>
    </function-decl>
    <function-decl name='ggo_traced_node_get_elided_values' mangled-name='ggo_traced_node_get_elided_values' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_traced_node_get_elided_values'>
      <parameter type-id='a6ffbe8b'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_traced_node_get_sum' mangled-name='ggo_traced_node_get_sum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_traced_node_get_sum'>
      <parameter type-id='a6ffbe8b'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='ggo_traced_node_get_minimum' mangled-name='ggo_traced_node_get_minimum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_traced_node_get_minimum'>
      <parameter type-id='a6ffbe8b'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='ggo_traced_node_get_maximum' mangled-name='ggo_traced_node_get_maximum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_traced_node_get_maximum'>
      <parameter type-id='a6ffbe8b'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='ggo_traced_node_get_n_non_finite' mangled-name='ggo_traced_node_get_n_non_finite' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_traced_node_get_n_non_finite'>
      <parameter type-id='a6ffbe8b'/>
      <return type-id='fbe68e48'/>
    </function-decl>
    <function-decl name='ggo_traced_node_get_shape' mangled-name='ggo_traced_node_get_shape' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_traced_node_get_shape'>
      <parameter type-id='a6ffbe8b'/>
      <parameter type-id='61c923d7'/>
      <return type-id='ba6f7616'/>
    </function-decl>
    <function-decl name='ggo_traced_node_get_input_names' mangled-name='ggo_traced_node_get_input_names' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_traced_node_get_input_names'>
      <parameter type-id='a6ffbe8b'/>
      <return type-id='13956559'/>
    </function-decl>
    <function-decl name='ggo_traced_node_get_input_shape' mangled-name='ggo_traced_node_get_input_shape' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_traced_node_get_input_shape'>
      <parameter type-id='a6ffbe8b'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='61c923d7'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='ba6f7616'/>
    </function-decl>
    <function-decl name='ggo_traced_node_dup_value' mangled-name='ggo_traced_node_dup_value' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_traced_node_dup_value'>
      <parameter type-id='a6ffbe8b'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_traced_node_to_string' mangled-name='ggo_traced_node_to_string' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_traced_node_to_string'>
      <parameter type-id='a6ffbe8b'/>
      <return type-id='26a90f95'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tracer-files.c' language='LANG_C11'>
    <typedef-decl name='GgoTracer' type-id='48baacf8' id='57b6a6c2'/>
    <pointer-type-def type-id='57b6a6c2' size-in-bits='64' id='aae9614d'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c2a'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b391e'/>
    <class-decl name='_GgoComparison' is-struct='yes' visibility='default' is-declaration-only='yes' id='dbce9499'/>
    <class-decl name='_GgoTracer' is-struct='yes' visibility='default' is-declaration-only='yes' id='48baacf8'/>
    <function-decl name='ggo_tracer_save' mangled-name='ggo_tracer_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tracer_save'>
      <parameter type-id='aae9614d'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_tracer_save_async' mangled-name='ggo_tracer_save_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tracer_save_async'>
      <parameter type-id='aae9614d'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_tracer_save_finish' mangled-name='ggo_tracer_save_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tracer_save_finish'>
      <parameter type-id='aae9614d'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_tracer_compare' mangled-name='ggo_tracer_compare' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tracer_compare'>
      <parameter type-id='aae9614d'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b1b2994d'/>
    </function-decl>
    <function-decl name='ggo_tracer_compare_async' mangled-name='ggo_tracer_compare_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tracer_compare_async'>
      <parameter type-id='aae9614d'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_tracer_compare_finish' mangled-name='ggo_tracer_compare_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tracer_compare_finish'>
      <parameter type-id='aae9614d'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b1b2994d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tracer.c' language='LANG_C11'>
    <class-decl name='_GgoComputePlan' is-struct='yes' visibility='default' is-declaration-only='yes' id='449e85d9'/>
    <class-decl name='_GgoTracedNode' is-struct='yes' visibility='default' is-declaration-only='yes' id='56107617'/>
    <function-decl name='ggo_tracer_get_type' mangled-name='ggo_tracer_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tracer_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_tracer_new' mangled-name='ggo_tracer_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tracer_new'>
      <parameter type-id='12dbfee0'/>
      <return type-id='aae9614d'/>
    </function-decl>
    <function-decl name='ggo_tracer_get_nodes' mangled-name='ggo_tracer_get_nodes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tracer_get_nodes'>
      <parameter type-id='aae9614d'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_tracer_find' mangled-name='ggo_tracer_find' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tracer_find'>
      <parameter type-id='aae9614d'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='a6ffbe8b'/>
    </function-decl>
    <function-decl name='ggo_tracer_find_non_finite' mangled-name='ggo_tracer_find_non_finite' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tracer_find_non_finite'>
      <parameter type-id='aae9614d'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='a6ffbe8b'/>
    </function-decl>
    <function-decl name='ggo_tracer_to_string' mangled-name='ggo_tracer_to_string' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tracer_to_string'>
      <parameter type-id='aae9614d'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_tracer_release' mangled-name='ggo_tracer_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tracer_release'>
      <parameter type-id='aae9614d'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-audio-file.c' language='LANG_C11'>
    <typedef-decl name='GgoAudioFile' type-id='779e4d8b' id='b83700fd'/>
    <pointer-type-def type-id='b83700fd' size-in-bits='64' id='bc370fc6'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c2b'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b391f'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553376'/>
    <class-decl name='_GgoAudioFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='779e4d8b'/>
    <function-decl name='ggo_audio_file_get_type' mangled-name='ggo_audio_file_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_audio_file_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_audio_file_is_supported' mangled-name='ggo_audio_file_is_supported' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_audio_file_is_supported'>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_audio_file_open' mangled-name='ggo_audio_file_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_audio_file_open'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='bc370fc6'/>
    </function-decl>
    <function-decl name='ggo_audio_file_open_async' mangled-name='ggo_audio_file_open_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_audio_file_open_async'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_audio_file_open_finish' mangled-name='ggo_audio_file_open_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_audio_file_open_finish'>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='bc370fc6'/>
    </function-decl>
    <function-decl name='ggo_audio_file_get_sample_rate' mangled-name='ggo_audio_file_get_sample_rate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_audio_file_get_sample_rate'>
      <parameter type-id='bc370fc6'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_audio_file_get_n_channels' mangled-name='ggo_audio_file_get_n_channels' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_audio_file_get_n_channels'>
      <parameter type-id='bc370fc6'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_audio_file_get_n_frames' mangled-name='ggo_audio_file_get_n_frames' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_audio_file_get_n_frames'>
      <parameter type-id='bc370fc6'/>
      <return type-id='fbe68e48'/>
    </function-decl>
    <function-decl name='ggo_audio_file_read' mangled-name='ggo_audio_file_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_audio_file_read'>
      <parameter type-id='bc370fc6'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_audio_file_read_async' mangled-name='ggo_audio_file_read_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_audio_file_read_async'>
      <parameter type-id='bc370fc6'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_audio_file_read_finish' mangled-name='ggo_audio_file_read_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_audio_file_read_finish'>
      <parameter type-id='bc370fc6'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_audio_file_release' mangled-name='ggo_audio_file_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_audio_file_release'>
      <parameter type-id='bc370fc6'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-weight-file.c' language='LANG_C11'>
    <enum-decl name='GgoMetadataType' naming-typedef-id='40f9e2ca' id='d0c329a6'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_METADATA_TYPE_NONE' value='0'/>
      <enumerator name='GGO_METADATA_TYPE_U8' value='1'/>
      <enumerator name='GGO_METADATA_TYPE_I8' value='2'/>
      <enumerator name='GGO_METADATA_TYPE_U16' value='3'/>
      <enumerator name='GGO_METADATA_TYPE_I16' value='4'/>
      <enumerator name='GGO_METADATA_TYPE_U32' value='5'/>
      <enumerator name='GGO_METADATA_TYPE_I32' value='6'/>
      <enumerator name='GGO_METADATA_TYPE_U64' value='7'/>
      <enumerator name='GGO_METADATA_TYPE_I64' value='8'/>
      <enumerator name='GGO_METADATA_TYPE_F32' value='9'/>
      <enumerator name='GGO_METADATA_TYPE_F64' value='10'/>
      <enumerator name='GGO_METADATA_TYPE_BOOL' value='11'/>
      <enumerator name='GGO_METADATA_TYPE_STRING' value='12'/>
    </enum-decl>
    <enum-decl name='GgoWeightFileFlags' naming-typedef-id='d0217bd4' id='6a3d3f10'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_WEIGHT_FILE_FLAGS_NONE' value='0'/>
      <enumerator name='GGO_WEIGHT_FILE_FLAGS_UNMAPPED' value='1'/>
      <enumerator name='GGO_WEIGHT_FILE_FLAGS_MAPPED' value='2'/>
    </enum-decl>
    <enum-decl name='GgoWeightFormat' naming-typedef-id='6326d7fc' id='0c9e70f0'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_WEIGHT_FORMAT_INVALID' value='0'/>
      <enumerator name='GGO_WEIGHT_FORMAT_GGUF' value='1'/>
      <enumerator name='GGO_WEIGHT_FORMAT_SAFETENSORS' value='2'/>
      <enumerator name='GGO_WEIGHT_FORMAT_WHISPER_CPP' value='3'/>
    </enum-decl>
    <typedef-decl name='GFile' type-id='737b3920' id='16f072b7'/>
    <typedef-decl name='GVariant' type-id='67e60dd4' id='9f673142'/>
    <typedef-decl name='GgoMetadataType' type-id='d0c329a6' id='40f9e2ca'/>
    <typedef-decl name='GgoWeightFile' type-id='ecd8c28b' id='fdd5c4cd'/>
    <typedef-decl name='GgoWeightFileFlags' type-id='6a3d3f10' id='d0217bd4'/>
    <typedef-decl name='GgoWeightFormat' type-id='0c9e70f0' id='6326d7fc'/>
    <pointer-type-def type-id='16f072b7' size-in-bits='64' id='28b754be'/>
    <pointer-type-def type-id='9f673142' size-in-bits='64' id='0ed6a5e7'/>
    <pointer-type-def type-id='fdd5c4cd' size-in-bits='64' id='8de50ae8'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c2c'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b3920'/>
    <class-decl name='_GVariant' is-struct='yes' visibility='default' is-declaration-only='yes' id='67e60dd4'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553377'/>
    <class-decl name='_GgoWeightFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='ecd8c28b'/>
    <function-decl name='ggo_weight_file_get_type' mangled-name='ggo_weight_file_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_weight_file_load' mangled-name='ggo_weight_file_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_load'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8de50ae8'/>
    </function-decl>
    <function-decl name='ggo_weight_file_load_async' mangled-name='ggo_weight_file_load_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_load_async'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_weight_file_load_finish' mangled-name='ggo_weight_file_load_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_load_finish'>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8de50ae8'/>
    </function-decl>
    <function-decl name='ggo_weight_file_load_full' mangled-name='ggo_weight_file_load_full' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_load_full'>
      <parameter type-id='28b754be'/>
      <parameter type-id='d0217bd4'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8de50ae8'/>
    </function-decl>
    <function-decl name='ggo_weight_file_load_full_async' mangled-name='ggo_weight_file_load_full_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_load_full_async'>
      <parameter type-id='28b754be'/>
      <parameter type-id='d0217bd4'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_weight_file_load_full_finish' mangled-name='ggo_weight_file_load_full_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_load_full_finish'>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8de50ae8'/>
    </function-decl>
    <function-decl name='ggo_weight_file_get_format' mangled-name='ggo_weight_file_get_format' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_get_format'>
      <parameter type-id='8de50ae8'/>
      <return type-id='6326d7fc'/>
    </function-decl>
    <function-decl name='ggo_weight_file_get_byte_size' mangled-name='ggo_weight_file_get_byte_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_get_byte_size'>
      <parameter type-id='8de50ae8'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='ggo_weight_file_get_tensor_names' mangled-name='ggo_weight_file_get_tensor_names' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_get_tensor_names'>
      <parameter type-id='8de50ae8'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='9b23c9ad'/>
    </function-decl>
    <function-decl name='ggo_weight_file_has_tensor' mangled-name='ggo_weight_file_has_tensor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_has_tensor'>
      <parameter type-id='8de50ae8'/>
      <parameter type-id='80f4b756'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_weight_file_get_tensor' mangled-name='ggo_weight_file_get_tensor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_get_tensor'>
      <parameter type-id='8de50ae8'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_weight_file_get_metadata_keys' mangled-name='ggo_weight_file_get_metadata_keys' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_get_metadata_keys'>
      <parameter type-id='8de50ae8'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='9b23c9ad'/>
    </function-decl>
    <function-decl name='ggo_weight_file_get_metadata' mangled-name='ggo_weight_file_get_metadata' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_get_metadata'>
      <parameter type-id='8de50ae8'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='0ed6a5e7'/>
    </function-decl>
    <function-decl name='ggo_weight_file_get_metadata_type' mangled-name='ggo_weight_file_get_metadata_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_get_metadata_type'>
      <parameter type-id='8de50ae8'/>
      <parameter type-id='80f4b756'/>
      <return type-id='40f9e2ca'/>
    </function-decl>
    <function-decl name='ggo_weight_file_release' mangled-name='ggo_weight_file_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_release'>
      <parameter type-id='8de50ae8'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-dictation-listen.c' language='LANG_C11'>
    <typedef-decl name='GgoDictation' type-id='0813fd96' id='db44c1bc'/>
    <pointer-type-def type-id='db44c1bc' size-in-bits='64' id='ec5d2651'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c2d'/>
    <class-decl name='_GgoTranscript' is-struct='yes' visibility='default' is-declaration-only='yes' id='04918747'/>
    <function-decl name='ggo_dictation_listen_async' mangled-name='ggo_dictation_listen_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_dictation_listen_async'>
      <parameter type-id='ec5d2651'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_dictation_listen_finish' mangled-name='ggo_dictation_listen_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_dictation_listen_finish'>
      <parameter type-id='ec5d2651'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='fd0bcd2c'/>
    </function-decl>
    <function-decl name='ggo_dictation_listen' mangled-name='ggo_dictation_listen' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_dictation_listen'>
      <parameter type-id='ec5d2651'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='fd0bcd2c'/>
    </function-decl>
    <class-decl name='_GgoDictation' is-struct='yes' visibility='default' is-declaration-only='yes' id='0813fd96'/>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-dictation-push.c' language='LANG_C11'>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7d8'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553378'/>
    <function-decl name='ggo_dictation_push_bytes' mangled-name='ggo_dictation_push_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_dictation_push_bytes'>
      <parameter type-id='ec5d2651'/>
      <parameter type-id='0c467667'/>
      <parameter type-id='071db145'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_dictation_push' mangled-name='ggo_dictation_push' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_dictation_push'>
      <parameter type-id='ec5d2651'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_dictation_close' mangled-name='ggo_dictation_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_dictation_close'>
      <parameter type-id='ec5d2651'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_dictation_get_backlog' mangled-name='ggo_dictation_get_backlog' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_dictation_get_backlog'>
      <parameter type-id='ec5d2651'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-dictation.c' language='LANG_C11'>
    <class-decl name='_GgoSpeechModel' is-struct='yes' visibility='default' is-declaration-only='yes' id='087f4df8'/>
    <class-decl name='_GgoSpeechOptions' is-struct='yes' visibility='default' is-declaration-only='yes' id='f0ab3dff'/>
    <function-decl name='ggo_dictation_get_type' mangled-name='ggo_dictation_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_dictation_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_dictation_new' mangled-name='ggo_dictation_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_dictation_new'>
      <parameter type-id='d8a6c637'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='7bd0296a'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='ec5d2651'/>
    </function-decl>
    <function-decl name='ggo_dictation_release' mangled-name='ggo_dictation_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_dictation_release'>
      <parameter type-id='ec5d2651'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-cached-model.c' language='LANG_C11'>
    <typedef-decl name='GDateTime' type-id='695619a6' id='de35d92c'/>
    <typedef-decl name='GgoCachedModel' type-id='955f7634' id='193495b2'/>
    <pointer-type-def type-id='de35d92c' size-in-bits='64' id='97e863db'/>
    <pointer-type-def type-id='193495b2' size-in-bits='64' id='e28287b3'/>
    <class-decl name='_GDateTime' is-struct='yes' visibility='default' is-declaration-only='yes' id='695619a6'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b3921'/>
    <class-decl name='_GgoCachedModel' is-struct='yes' visibility='default' is-declaration-only='yes' id='955f7634'/>
    <function-decl name='ggo_cached_model_get_type' mangled-name='ggo_cached_model_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_cached_model_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_cached_model_get_name' mangled-name='ggo_cached_model_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_cached_model_get_name'>
      <parameter type-id='e28287b3'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_cached_model_get_repository' mangled-name='ggo_cached_model_get_repository' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_cached_model_get_repository'>
      <parameter type-id='e28287b3'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_cached_model_get_file' mangled-name='ggo_cached_model_get_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_cached_model_get_file'>
      <parameter type-id='e28287b3'/>
      <return type-id='28b754be'/>
    </function-decl>
    <function-decl name='ggo_cached_model_get_size' mangled-name='ggo_cached_model_get_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_cached_model_get_size'>
      <parameter type-id='e28287b3'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='ggo_cached_model_get_modified' mangled-name='ggo_cached_model_get_modified' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_cached_model_get_modified'>
      <parameter type-id='e28287b3'/>
      <return type-id='97e863db'/>
    </function-decl>
    <function-decl name='ggo_cached_model_get_kind' mangled-name='ggo_cached_model_get_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_cached_model_get_kind'>
      <parameter type-id='e28287b3'/>
      <return type-id='88ed5a06'/>
    </function-decl>
    <function-decl name='ggo_cached_model_get_has_vision' mangled-name='ggo_cached_model_get_has_vision' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_cached_model_get_has_vision'>
      <parameter type-id='e28287b3'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_cached_model_get_complete' mangled-name='ggo_cached_model_get_complete' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_cached_model_get_complete'>
      <parameter type-id='e28287b3'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_cached_model_get_runnable' mangled-name='ggo_cached_model_get_runnable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_cached_model_get_runnable'>
      <parameter type-id='e28287b3'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_cached_model_get_problem' mangled-name='ggo_cached_model_get_problem' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_cached_model_get_problem'>
      <parameter type-id='e28287b3'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-download.c' language='LANG_C11'>
    <typedef-decl name='GgoDownload' type-id='ea111aa5' id='81023d03'/>
    <pointer-type-def type-id='81023d03' size-in-bits='64' id='938862a2'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c2e'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b3922'/>
    <class-decl name='_GgoDownload' is-struct='yes' visibility='default' is-declaration-only='yes' id='ea111aa5'/>
    <function-decl name='ggo_download_get_type' mangled-name='ggo_download_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_download_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_download_is_supported' mangled-name='ggo_download_is_supported' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_download_is_supported'>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_download_new' mangled-name='ggo_download_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_download_new'>
      <parameter type-id='80f4b756'/>
      <return type-id='938862a2'/>
    </function-decl>
    <function-decl name='ggo_download_fetch' mangled-name='ggo_download_fetch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_download_fetch'>
      <parameter type-id='938862a2'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='28b754be'/>
    </function-decl>
    <function-decl name='ggo_download_fetch_async' mangled-name='ggo_download_fetch_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_download_fetch_async'>
      <parameter type-id='938862a2'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_download_fetch_finish' mangled-name='ggo_download_fetch_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_download_fetch_finish'>
      <parameter type-id='938862a2'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='28b754be'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-model-cache.c' language='LANG_C11'>
    <typedef-decl name='GgoModelCache' type-id='2425a52c' id='deea92ce'/>
    <pointer-type-def type-id='deea92ce' size-in-bits='64' id='5eaba1a1'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c2f'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b3923'/>
    <class-decl name='_GgoModelCache' is-struct='yes' visibility='default' is-declaration-only='yes' id='2425a52c'/>
    <function-decl name='ggo_model_cache_get_type' mangled-name='ggo_model_cache_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_cache_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_model_cache_new' mangled-name='ggo_model_cache_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_cache_new'>
      <parameter type-id='28b754be'/>
      <return type-id='5eaba1a1'/>
    </function-decl>
    <function-decl name='ggo_model_cache_get_folder' mangled-name='ggo_model_cache_get_folder' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_cache_get_folder'>
      <parameter type-id='5eaba1a1'/>
      <return type-id='28b754be'/>
    </function-decl>
    <function-decl name='ggo_model_cache_list' mangled-name='ggo_model_cache_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_cache_list'>
      <parameter type-id='5eaba1a1'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_model_cache_list_async' mangled-name='ggo_model_cache_list_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_cache_list_async'>
      <parameter type-id='5eaba1a1'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_model_cache_list_finish' mangled-name='ggo_model_cache_list_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_cache_list_finish'>
      <parameter type-id='5eaba1a1'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_model_cache_remove' mangled-name='ggo_model_cache_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_cache_remove'>
      <parameter type-id='5eaba1a1'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_model_cache_remove_async' mangled-name='ggo_model_cache_remove_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_cache_remove_async'>
      <parameter type-id='5eaba1a1'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_model_cache_remove_finish' mangled-name='ggo_model_cache_remove_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_cache_remove_finish'>
      <parameter type-id='5eaba1a1'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-generate-options-accessors.c' language='LANG_C11'>
    <typedef-decl name='GgoGenerateOptions' type-id='36870508' id='f02d190e'/>
    <pointer-type-def type-id='f02d190e' size-in-bits='64' id='5e6a5c77'/>
    <class-decl name='_GgoGrammar' is-struct='yes' visibility='default' is-declaration-only='yes' id='53e6bd52'/>
    <function-decl name='ggo_generate_options_get_max_tokens' mangled-name='ggo_generate_options_get_max_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_max_tokens'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_max_tokens' mangled-name='ggo_generate_options_set_max_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_max_tokens'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_stop' mangled-name='ggo_generate_options_get_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_stop'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='13956559'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_stop' mangled-name='ggo_generate_options_set_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_stop'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='13956559'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_sampler' mangled-name='ggo_generate_options_get_sampler' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_sampler'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='d28b006a'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_sampler' mangled-name='ggo_generate_options_set_sampler' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_sampler'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='d28b006a'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_template_variables' mangled-name='ggo_generate_options_get_template_variables' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_template_variables'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_template_variables' mangled-name='ggo_generate_options_set_template_variables' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_template_variables'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_parse_special' mangled-name='ggo_generate_options_get_parse_special' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_parse_special'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_parse_special' mangled-name='ggo_generate_options_set_parse_special' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_parse_special'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='b439c6cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_allow_repetition' mangled-name='ggo_generate_options_get_allow_repetition' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_allow_repetition'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_allow_repetition' mangled-name='ggo_generate_options_set_allow_repetition' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_allow_repetition'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='b439c6cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_ignore_model_settings' mangled-name='ggo_generate_options_get_ignore_model_settings' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_ignore_model_settings'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_ignore_model_settings' mangled-name='ggo_generate_options_set_ignore_model_settings' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_ignore_model_settings'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='b439c6cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_json_schema' mangled-name='ggo_generate_options_get_json_schema' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_json_schema'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_json_schema' mangled-name='ggo_generate_options_set_json_schema' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_json_schema'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_grammar' mangled-name='ggo_generate_options_get_grammar' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_grammar'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='1f81cd55'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_grammar' mangled-name='ggo_generate_options_set_grammar' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_grammar'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1f81cd55'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_prefix' mangled-name='ggo_generate_options_get_prefix' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_prefix'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_prefix' mangled-name='ggo_generate_options_set_prefix' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_prefix'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_max_reasoning_tokens' mangled-name='ggo_generate_options_get_max_reasoning_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_max_reasoning_tokens'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_max_reasoning_tokens' mangled-name='ggo_generate_options_set_max_reasoning_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_max_reasoning_tokens'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_require_call' mangled-name='ggo_generate_options_get_require_call' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_require_call'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_require_call' mangled-name='ggo_generate_options_set_require_call' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_require_call'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='b439c6cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_forbid_call' mangled-name='ggo_generate_options_get_forbid_call' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_forbid_call'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_forbid_call' mangled-name='ggo_generate_options_set_forbid_call' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_forbid_call'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='b439c6cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_required_tool' mangled-name='ggo_generate_options_get_required_tool' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_required_tool'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_required_tool' mangled-name='ggo_generate_options_set_required_tool' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_required_tool'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_log_probabilities' mangled-name='ggo_generate_options_get_log_probabilities' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_log_probabilities'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_log_probabilities' mangled-name='ggo_generate_options_set_log_probabilities' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_log_probabilities'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='b439c6cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_generate_options_get_n_top_tokens' mangled-name='ggo_generate_options_get_n_top_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_n_top_tokens'>
      <parameter type-id='5e6a5c77'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_generate_options_set_n_top_tokens' mangled-name='ggo_generate_options_set_n_top_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_set_n_top_tokens'>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <class-decl name='_GgoGenerateOptions' is-struct='yes' visibility='default' is-declaration-only='yes' id='36870508'/>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-generate-options.c' language='LANG_C11'>
    <function-decl name='ggo_generate_options_get_type' mangled-name='ggo_generate_options_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_generate_options_new' mangled-name='ggo_generate_options_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_generate_options_new'>
      <return type-id='5e6a5c77'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-reply.c' language='LANG_C11'>
    <enum-decl name='GgoFinishReason' naming-typedef-id='e116e8ec' id='f40cfd68'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_FINISH_REASON_NONE' value='0'/>
      <enumerator name='GGO_FINISH_REASON_END_TOKEN' value='1'/>
      <enumerator name='GGO_FINISH_REASON_STOP_STRING' value='2'/>
      <enumerator name='GGO_FINISH_REASON_MAX_TOKENS' value='3'/>
      <enumerator name='GGO_FINISH_REASON_CONTEXT_FULL' value='4'/>
      <enumerator name='GGO_FINISH_REASON_CANCELLED' value='5'/>
      <enumerator name='GGO_FINISH_REASON_FAILED' value='6'/>
      <enumerator name='GGO_FINISH_REASON_REPETITION' value='7'/>
    </enum-decl>
    <typedef-decl name='GgoFinishReason' type-id='f40cfd68' id='e116e8ec'/>
    <typedef-decl name='GgoReply' type-id='36866fb3' id='9383b5a1'/>
    <pointer-type-def type-id='9383b5a1' size-in-bits='64' id='1a41f16e'/>
    <class-decl name='_GgoReply' is-struct='yes' visibility='default' is-declaration-only='yes' id='36866fb3'/>
    <function-decl name='ggo_reply_get_type' mangled-name='ggo_reply_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_reply_get_text' mangled-name='ggo_reply_get_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_text'>
      <parameter type-id='1a41f16e'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_reply_get_reasoning' mangled-name='ggo_reply_get_reasoning' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_reasoning'>
      <parameter type-id='1a41f16e'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_reply_get_tool_calls' mangled-name='ggo_reply_get_tool_calls' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_tool_calls'>
      <parameter type-id='1a41f16e'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_reply_get_json' mangled-name='ggo_reply_get_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_json'>
      <parameter type-id='1a41f16e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_reply_get_log_probabilities' mangled-name='ggo_reply_get_log_probabilities' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_log_probabilities'>
      <parameter type-id='1a41f16e'/>
      <return type-id='8215193f'/>
    </function-decl>
    <function-decl name='ggo_reply_get_top_tokens' mangled-name='ggo_reply_get_top_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_top_tokens'>
      <parameter type-id='1a41f16e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8215193f'/>
    </function-decl>
    <function-decl name='ggo_reply_get_top_log_probabilities' mangled-name='ggo_reply_get_top_log_probabilities' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_top_log_probabilities'>
      <parameter type-id='1a41f16e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8215193f'/>
    </function-decl>
    <function-decl name='ggo_reply_get_finish_reason' mangled-name='ggo_reply_get_finish_reason' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_finish_reason'>
      <parameter type-id='1a41f16e'/>
      <return type-id='e116e8ec'/>
    </function-decl>
    <function-decl name='ggo_reply_get_tokens' mangled-name='ggo_reply_get_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_tokens'>
      <parameter type-id='1a41f16e'/>
      <parameter type-id='61c923d7'/>
      <return type-id='d5717b8b'/>
    </function-decl>
    <function-decl name='ggo_reply_get_n_prompt_tokens' mangled-name='ggo_reply_get_n_prompt_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_n_prompt_tokens'>
      <parameter type-id='1a41f16e'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_reply_get_n_reused_tokens' mangled-name='ggo_reply_get_n_reused_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_n_reused_tokens'>
      <parameter type-id='1a41f16e'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_reply_get_n_generated_tokens' mangled-name='ggo_reply_get_n_generated_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_n_generated_tokens'>
      <parameter type-id='1a41f16e'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_reply_get_n_dropped_turns' mangled-name='ggo_reply_get_n_dropped_turns' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_n_dropped_turns'>
      <parameter type-id='1a41f16e'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_reply_get_n_guessed_tokens' mangled-name='ggo_reply_get_n_guessed_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_n_guessed_tokens'>
      <parameter type-id='1a41f16e'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_reply_get_prompt_seconds' mangled-name='ggo_reply_get_prompt_seconds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_prompt_seconds'>
      <parameter type-id='1a41f16e'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='ggo_reply_get_generate_seconds' mangled-name='ggo_reply_get_generate_seconds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_reply_get_generate_seconds'>
      <parameter type-id='1a41f16e'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-session-calls.c' language='LANG_C11'>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c30'/>
    <class-decl name='_GgoChatMessage' is-struct='yes' visibility='default' is-declaration-only='yes' id='55002ec6'/>
    <class-decl name='_GgoComputePlan' is-struct='yes' visibility='default' is-declaration-only='yes' id='449e85da'/>
    <class-decl name='_GgoGenerateOptions' is-struct='yes' visibility='default' is-declaration-only='yes' id='36870509'/>
    <class-decl name='_GgoReply' is-struct='yes' visibility='default' is-declaration-only='yes' id='36866fb4'/>
    <class-decl name='_GgoSession' is-struct='yes' visibility='default' is-declaration-only='yes' id='24068a5b'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553379'/>
    <function-decl name='ggo_session_send' mangled-name='ggo_session_send' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_send'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1a41f16e'/>
    </function-decl>
    <function-decl name='ggo_session_send_async' mangled-name='ggo_session_send_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_send_async'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_session_send_finish' mangled-name='ggo_session_send_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_send_finish'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1a41f16e'/>
    </function-decl>
    <function-decl name='ggo_session_send_message' mangled-name='ggo_session_send_message' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_send_message'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='fcd2c2e9'/>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1a41f16e'/>
    </function-decl>
    <function-decl name='ggo_session_send_message_async' mangled-name='ggo_session_send_message_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_send_message_async'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='fcd2c2e9'/>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_session_respond' mangled-name='ggo_session_respond' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_respond'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1a41f16e'/>
    </function-decl>
    <function-decl name='ggo_session_respond_async' mangled-name='ggo_session_respond_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_respond_async'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_session_respond_finish' mangled-name='ggo_session_respond_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_respond_finish'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1a41f16e'/>
    </function-decl>
    <function-decl name='ggo_session_generate' mangled-name='ggo_session_generate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_generate'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1a41f16e'/>
    </function-decl>
    <function-decl name='ggo_session_generate_async' mangled-name='ggo_session_generate_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_generate_async'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_session_generate_finish' mangled-name='ggo_session_generate_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_generate_finish'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1a41f16e'/>
    </function-decl>
    <function-decl name='ggo_session_generate_from_tokens' mangled-name='ggo_session_generate_from_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_generate_from_tokens'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='d5717b8b'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1a41f16e'/>
    </function-decl>
    <function-decl name='ggo_session_generate_from_tokens_async' mangled-name='ggo_session_generate_from_tokens_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_generate_from_tokens_async'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='d5717b8b'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_session_generate_from_tokens_finish' mangled-name='ggo_session_generate_from_tokens_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_generate_from_tokens_finish'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1a41f16e'/>
    </function-decl>
    <function-decl name='ggo_session_evaluate' mangled-name='ggo_session_evaluate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_evaluate'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='d5717b8b'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_session_evaluate_async' mangled-name='ggo_session_evaluate_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_evaluate_async'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='d5717b8b'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_session_evaluate_finish' mangled-name='ggo_session_evaluate_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_evaluate_finish'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_session_prepare_plan' mangled-name='ggo_session_prepare_plan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_prepare_plan'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='12dbfee0'/>
    </function-decl>
    <function-decl name='ggo_session_prepare_plan_async' mangled-name='ggo_session_prepare_plan_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_prepare_plan_async'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_session_prepare_plan_finish' mangled-name='ggo_session_prepare_plan_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_prepare_plan_finish'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='12dbfee0'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-model-loader-calls.c' language='LANG_C11'>
    <enum-decl name='GgoModelKind' naming-typedef-id='88ed5a06' id='fb7829fa'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_MODEL_KIND_INVALID' value='0'/>
      <enumerator name='GGO_MODEL_KIND_LANGUAGE_MODEL' value='1'/>
      <enumerator name='GGO_MODEL_KIND_EMBEDDING_MODEL' value='2'/>
      <enumerator name='GGO_MODEL_KIND_TEXT_CLASSIFIER' value='3'/>
      <enumerator name='GGO_MODEL_KIND_SPEECH_MODEL' value='4'/>
      <enumerator name='GGO_MODEL_KIND_ONNX_MODEL' value='5'/>
    </enum-decl>
    <typedef-decl name='GgoModelKind' type-id='fb7829fa' id='88ed5a06'/>
    <typedef-decl name='GgoModelLoader' type-id='09bce8b9' id='0e0684af'/>
    <pointer-type-def type-id='0e0684af' size-in-bits='64' id='2b37f54c'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c31'/>
    <class-decl name='_GgoEmbeddingModel' is-struct='yes' visibility='default' is-declaration-only='yes' id='9dd64693'/>
    <class-decl name='_GgoLanguageModel' is-struct='yes' visibility='default' is-declaration-only='yes' id='654be04c'/>
    <class-decl name='_GgoOnnxModel' is-struct='yes' visibility='default' is-declaration-only='yes' id='f2d354ef'/>
    <class-decl name='_GgoSpeechModel' is-struct='yes' visibility='default' is-declaration-only='yes' id='087f4df9'/>
    <class-decl name='_GgoTextClassifier' is-struct='yes' visibility='default' is-declaration-only='yes' id='fce67bfb'/>
    <function-decl name='ggo_model_loader_detect_kind' mangled-name='ggo_model_loader_detect_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_detect_kind'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='88ed5a06'/>
    </function-decl>
    <function-decl name='ggo_model_loader_detect_kind_async' mangled-name='ggo_model_loader_detect_kind_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_detect_kind_async'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_model_loader_detect_kind_finish' mangled-name='ggo_model_loader_detect_kind_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_detect_kind_finish'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='88ed5a06'/>
    </function-decl>
    <function-decl name='ggo_model_loader_detect_vision' mangled-name='ggo_model_loader_detect_vision' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_detect_vision'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_model_loader_detect_vision_async' mangled-name='ggo_model_loader_detect_vision_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_detect_vision_async'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_model_loader_detect_vision_finish' mangled-name='ggo_model_loader_detect_vision_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_detect_vision_finish'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_model_loader_estimate_memory' mangled-name='ggo_model_loader_estimate_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_estimate_memory'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='ggo_model_loader_estimate_memory_async' mangled-name='ggo_model_loader_estimate_memory_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_estimate_memory_async'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_model_loader_estimate_memory_finish' mangled-name='ggo_model_loader_estimate_memory_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_estimate_memory_finish'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_language_model' mangled-name='ggo_model_loader_load_language_model' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_language_model'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='32d002f3'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_language_model_async' mangled-name='ggo_model_loader_load_language_model_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_language_model_async'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_language_model_finish' mangled-name='ggo_model_loader_load_language_model_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_language_model_finish'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='32d002f3'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_embedding_model' mangled-name='ggo_model_loader_load_embedding_model' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_embedding_model'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='e6f272c4'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_embedding_model_async' mangled-name='ggo_model_loader_load_embedding_model_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_embedding_model_async'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_embedding_model_finish' mangled-name='ggo_model_loader_load_embedding_model_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_embedding_model_finish'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='e6f272c4'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_text_classifier' mangled-name='ggo_model_loader_load_text_classifier' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_text_classifier'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='5cbac3bc'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_text_classifier_async' mangled-name='ggo_model_loader_load_text_classifier_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_text_classifier_async'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_text_classifier_finish' mangled-name='ggo_model_loader_load_text_classifier_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_text_classifier_finish'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='5cbac3bc'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_speech_model' mangled-name='ggo_model_loader_load_speech_model' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_speech_model'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='d8a6c637'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_speech_model_async' mangled-name='ggo_model_loader_load_speech_model_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_speech_model_async'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_speech_model_finish' mangled-name='ggo_model_loader_load_speech_model_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_speech_model_finish'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='d8a6c637'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_onnx_model' mangled-name='ggo_model_loader_load_onnx_model' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_onnx_model'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='6b300e7e'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_onnx_model_async' mangled-name='ggo_model_loader_load_onnx_model_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_onnx_model_async'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_model_loader_load_onnx_model_finish' mangled-name='ggo_model_loader_load_onnx_model_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_load_onnx_model_finish'>
      <parameter type-id='2b37f54c'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='6b300e7e'/>
    </function-decl>
    <class-decl name='_GgoModelLoader' is-struct='yes' visibility='default' is-declaration-only='yes' id='09bce8b9'/>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-model-loader.c' language='LANG_C11'>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b3924'/>
    <function-decl name='ggo_model_loader_get_type' mangled-name='ggo_model_loader_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_model_loader_new' mangled-name='ggo_model_loader_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_loader_new'>
      <parameter type-id='28b754be'/>
      <return type-id='2b37f54c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-speech-options.c' language='LANG_C11'>
    <function-decl name='ggo_speech_options_get_type' mangled-name='ggo_speech_options_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_options_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_speech_options_new' mangled-name='ggo_speech_options_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_options_new'>
      <return type-id='7bd0296a'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-speech-segment.c' language='LANG_C11'>
    <typedef-decl name='GgoSpeechSegment' type-id='d884ccf4' id='be8c340a'/>
    <pointer-type-def type-id='be8c340a' size-in-bits='64' id='2ae632f3'/>
    <class-decl name='_GgoSpeechSegment' is-struct='yes' visibility='default' is-declaration-only='yes' id='d884ccf4'/>
    <function-decl name='ggo_speech_segment_get_type' mangled-name='ggo_speech_segment_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_segment_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_speech_segment_get_text' mangled-name='ggo_speech_segment_get_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_segment_get_text'>
      <parameter type-id='2ae632f3'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_speech_segment_get_start' mangled-name='ggo_speech_segment_get_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_segment_get_start'>
      <parameter type-id='2ae632f3'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='ggo_speech_segment_get_end' mangled-name='ggo_speech_segment_get_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_segment_get_end'>
      <parameter type-id='2ae632f3'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='ggo_speech_segment_get_probability' mangled-name='ggo_speech_segment_get_probability' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_segment_get_probability'>
      <parameter type-id='2ae632f3'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='ggo_speech_segment_get_tokens' mangled-name='ggo_speech_segment_get_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_segment_get_tokens'>
      <parameter type-id='2ae632f3'/>
      <parameter type-id='61c923d7'/>
      <return type-id='d5717b8b'/>
    </function-decl>
    <function-decl name='ggo_speech_segment_get_words' mangled-name='ggo_speech_segment_get_words' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_segment_get_words'>
      <parameter type-id='2ae632f3'/>
      <return type-id='1631c805'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-transcript.c' language='LANG_C11'>
    <function-decl name='ggo_transcript_get_type' mangled-name='ggo_transcript_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_transcript_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_transcript_get_text' mangled-name='ggo_transcript_get_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_transcript_get_text'>
      <parameter type-id='fd0bcd2c'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_transcript_get_language' mangled-name='ggo_transcript_get_language' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_transcript_get_language'>
      <parameter type-id='fd0bcd2c'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_transcript_get_duration' mangled-name='ggo_transcript_get_duration' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_transcript_get_duration'>
      <parameter type-id='fd0bcd2c'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='ggo_transcript_get_segments' mangled-name='ggo_transcript_get_segments' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_transcript_get_segments'>
      <parameter type-id='fd0bcd2c'/>
      <return type-id='1631c805'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-onnx-model-calls.c' language='LANG_C11'>
    <typedef-decl name='GgoOnnxModel' type-id='f2d354f0' id='ea0f2ff1'/>
    <pointer-type-def type-id='ea0f2ff1' size-in-bits='64' id='6b300e7e'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c32'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b3925'/>
    <class-decl name='_GHashTable' is-struct='yes' visibility='default' is-declaration-only='yes' id='16c77626'/>
    <class-decl name='_GgoComputePlan' is-struct='yes' visibility='default' is-declaration-only='yes' id='449e85db'/>
    <function-decl name='ggo_onnx_model_load' mangled-name='ggo_onnx_model_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_load'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='6b300e7e'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_load_async' mangled-name='ggo_onnx_model_load_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_load_async'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_load_finish' mangled-name='ggo_onnx_model_load_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_load_finish'>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='6b300e7e'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_compute' mangled-name='ggo_onnx_model_compute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_compute'>
      <parameter type-id='6b300e7e'/>
      <parameter type-id='2b60fe9c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_compute_async' mangled-name='ggo_onnx_model_compute_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_compute_async'>
      <parameter type-id='6b300e7e'/>
      <parameter type-id='2b60fe9c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_compute_finish' mangled-name='ggo_onnx_model_compute_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_compute_finish'>
      <parameter type-id='6b300e7e'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_prepare_plan' mangled-name='ggo_onnx_model_prepare_plan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_prepare_plan'>
      <parameter type-id='6b300e7e'/>
      <parameter type-id='2b60fe9c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='12dbfee0'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_prepare_plan_async' mangled-name='ggo_onnx_model_prepare_plan_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_prepare_plan_async'>
      <parameter type-id='6b300e7e'/>
      <parameter type-id='2b60fe9c'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_prepare_plan_finish' mangled-name='ggo_onnx_model_prepare_plan_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_prepare_plan_finish'>
      <parameter type-id='6b300e7e'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='12dbfee0'/>
    </function-decl>
    <class-decl name='_GgoOnnxModel' is-struct='yes' visibility='default' is-declaration-only='yes' id='f2d354f0'/>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-onnx-model.c' language='LANG_C11'>
    <function-decl name='ggo_onnx_model_get_type' mangled-name='ggo_onnx_model_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_list_operators' mangled-name='ggo_onnx_model_list_operators' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_list_operators'>
      <return type-id='9b23c9ad'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_get_input_names' mangled-name='ggo_onnx_model_get_input_names' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_get_input_names'>
      <parameter type-id='6b300e7e'/>
      <return type-id='9b23c9ad'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_get_output_names' mangled-name='ggo_onnx_model_get_output_names' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_get_output_names'>
      <parameter type-id='6b300e7e'/>
      <return type-id='9b23c9ad'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_get_data_type' mangled-name='ggo_onnx_model_get_data_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_get_data_type'>
      <parameter type-id='6b300e7e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='0c467667'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_get_shape' mangled-name='ggo_onnx_model_get_shape' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_get_shape'>
      <parameter type-id='6b300e7e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8215193f'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_get_axis_names' mangled-name='ggo_onnx_model_get_axis_names' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_get_axis_names'>
      <parameter type-id='6b300e7e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='9b23c9ad'/>
    </function-decl>
    <function-decl name='ggo_onnx_model_release' mangled-name='ggo_onnx_model_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_release'>
      <parameter type-id='6b300e7e'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-onnx-weights.c' language='LANG_C11'>
    <function-decl name='ggo_onnx_model_get_weights' mangled-name='ggo_onnx_model_get_weights' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_onnx_model_get_weights'>
      <parameter type-id='6b300e7e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-grammar.c' language='LANG_C11'>
    <enum-decl name='GgoGrammarFormat' naming-typedef-id='9eab810b' id='e9a1238f'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_GRAMMAR_FORMAT_JSON_SCHEMA' value='1'/>
      <enumerator name='GGO_GRAMMAR_FORMAT_REGEX' value='2'/>
      <enumerator name='GGO_GRAMMAR_FORMAT_GBNF' value='3'/>
    </enum-decl>
    <typedef-decl name='GgoGrammar' type-id='53e6bd53' id='5541ba88'/>
    <typedef-decl name='GgoGrammarFormat' type-id='e9a1238f' id='9eab810b'/>
    <pointer-type-def type-id='5541ba88' size-in-bits='64' id='1f81cd55'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c33'/>
    <class-decl name='_GgoGrammar' is-struct='yes' visibility='default' is-declaration-only='yes' id='53e6bd53'/>
    <function-decl name='ggo_grammar_get_type' mangled-name='ggo_grammar_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_grammar_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_grammar_compile' mangled-name='ggo_grammar_compile' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_grammar_compile'>
      <parameter type-id='9eab810b'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1f81cd55'/>
    </function-decl>
    <function-decl name='ggo_grammar_new_from_json_schema' mangled-name='ggo_grammar_new_from_json_schema' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_grammar_new_from_json_schema'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1f81cd55'/>
    </function-decl>
    <function-decl name='ggo_grammar_new_from_regex' mangled-name='ggo_grammar_new_from_regex' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_grammar_new_from_regex'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1f81cd55'/>
    </function-decl>
    <function-decl name='ggo_grammar_new_from_gbnf' mangled-name='ggo_grammar_new_from_gbnf' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_grammar_new_from_gbnf'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1f81cd55'/>
    </function-decl>
    <function-decl name='ggo_grammar_new_from_choices' mangled-name='ggo_grammar_new_from_choices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_grammar_new_from_choices'>
      <parameter type-id='13956559'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1f81cd55'/>
    </function-decl>
    <function-decl name='ggo_grammar_is_json' mangled-name='ggo_grammar_is_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_grammar_is_json'>
      <parameter type-id='1f81cd55'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_grammar_matches' mangled-name='ggo_grammar_matches' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_grammar_matches'>
      <parameter type-id='1f81cd55'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_grammar_matches_full' mangled-name='ggo_grammar_matches_full' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_grammar_matches_full'>
      <parameter type-id='1f81cd55'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_grammar_compile_async' mangled-name='ggo_grammar_compile_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_grammar_compile_async'>
      <parameter type-id='9eab810b'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_grammar_compile_finish' mangled-name='ggo_grammar_compile_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_grammar_compile_finish'>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1f81cd55'/>
    </function-decl>
    <function-decl name='ggo_grammar_matches_full_async' mangled-name='ggo_grammar_matches_full_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_grammar_matches_full_async'>
      <parameter type-id='1f81cd55'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_grammar_matches_full_finish' mangled-name='ggo_grammar_matches_full_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_grammar_matches_full_finish'>
      <parameter type-id='1f81cd55'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-sampler-chain.c' language='LANG_C11'>
    <class-decl name='_GgoSampler' size-in-bits='192' is-struct='yes' visibility='default' id='12d14fe3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='parent_instance' type-id='8fa4358e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='GgoSampler' type-id='12d14fe3' id='ad1921f5'/>
    <typedef-decl name='GgoSamplerChain' type-id='a514e428' id='487b9746'/>
    <pointer-type-def type-id='ad1921f5' size-in-bits='64' id='d28b006a'/>
    <pointer-type-def type-id='d28b006a' size-in-bits='64' id='b0d164c0'/>
    <pointer-type-def type-id='487b9746' size-in-bits='64' id='96fb8fa5'/>
    <class-decl name='_GgoSamplerChain' is-struct='yes' visibility='default' is-declaration-only='yes' id='a514e428'/>
    <function-decl name='ggo_sampler_chain_get_type' mangled-name='ggo_sampler_chain_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_sampler_chain_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_sampler_chain_new' mangled-name='ggo_sampler_chain_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_sampler_chain_new'>
      <parameter type-id='b0d164c0'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='96fb8fa5'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-sampler.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='ac5ab595' size-in-bits='128' id='f7b1166e'>
      <subrange length='2' type-id='f0981eec' id='52efc4ef'/>
    </array-type-def>
    <enum-decl name='GParamFlags' naming-typedef-id='96a31669' id='03338fed'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='G_PARAM_READABLE' value='1'/>
      <enumerator name='G_PARAM_WRITABLE' value='2'/>
      <enumerator name='G_PARAM_READWRITE' value='3'/>
      <enumerator name='G_PARAM_CONSTRUCT' value='4'/>
      <enumerator name='G_PARAM_CONSTRUCT_ONLY' value='8'/>
      <enumerator name='G_PARAM_LAX_VALIDATION' value='16'/>
      <enumerator name='G_PARAM_STATIC_NAME' value='32'/>
      <enumerator name='G_PARAM_PRIVATE' value='32'/>
      <enumerator name='G_PARAM_STATIC_NICK' value='64'/>
      <enumerator name='G_PARAM_STATIC_BLURB' value='128'/>
      <enumerator name='G_PARAM_EXPLICIT_NOTIFY' value='1073741824'/>
      <enumerator name='G_PARAM_DEPRECATED' value='-2147483648'/>
    </enum-decl>
    <type-decl name='float' size-in-bits='32' id='a6c45d85'/>
    <array-type-def dimensions='1' type-id='192c673e' size-in-bits='192' id='3c148ac0'>
      <subrange length='3' type-id='f0981eec' id='56f209d2'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='192c673e' size-in-bits='384' id='800829d9'>
      <subrange length='6' type-id='f0981eec' id='52fa524b'/>
    </array-type-def>
    <class-decl name='_GObjectClass' size-in-bits='1088' is-struct='yes' visibility='default' id='a1498590'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='g_type_class' type-id='e39e3ae3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='construct_properties' type-id='f79e7947' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='constructor' type-id='dfb9dfa4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='set_property' type-id='16406eee' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='get_property' type-id='9d4da70b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='dispose' type-id='6b3a4b68' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='finalize' type-id='6b3a4b68' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='dispatch_properties_changed' type-id='c090f633' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='notify' type-id='3e36690f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='constructed' type-id='6b3a4b68' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='flags' type-id='8e405c40' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='n_construct_properties' type-id='8e405c40' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='pspecs' type-id='192c673e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='n_pspecs' type-id='8e405c40' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='pdummy' type-id='3c148ac0' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GObjectConstructParam' size-in-bits='128' is-struct='yes' visibility='default' id='30ff644a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pspec' type-id='d8367dee' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='value' type-id='1b612ff7' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GParamSpec' size-in-bits='576' is-struct='yes' visibility='default' id='fd1898bb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='g_type_instance' type-id='209cd3c6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='d0553c69' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='96a31669' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='value_type' type-id='1d1f8f59' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='owner_type' type-id='1d1f8f59' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='_nick' type-id='05ed1720' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='_blurb' type-id='05ed1720' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='qdata' type-id='eacc6fc4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='ref_count' type-id='f46be515' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='param_id' type-id='f46be515' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GSList' size-in-bits='128' is-struct='yes' visibility='default' id='3014edd8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='192c673e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='next' type-id='f79e7947' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GValue' size-in-bits='192' is-struct='yes' visibility='default' id='1072b620'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='g_type' type-id='1d1f8f59' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='data' type-id='f7b1166e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GgoSamplerClass' size-in-bits='1664' is-struct='yes' visibility='default' id='ce455515'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='parent_class' type-id='887849ee' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='choose' type-id='fec9c2ff' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='adjust' type-id='2f61898d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='thread_safe_type' type-id='1d1f8f59' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='padding' type-id='800829d9' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='GObjectClass' type-id='a1498590' id='887849ee'/>
    <typedef-decl name='GObjectConstructParam' type-id='30ff644a' id='418c60a4'/>
    <typedef-decl name='GParamFlags' type-id='03338fed' id='96a31669'/>
    <typedef-decl name='GParamSpec' type-id='fd1898bb' id='93be98a9'/>
    <typedef-decl name='GSList' type-id='3014edd8' id='4552b212'/>
    <typedef-decl name='GValue' type-id='1072b620' id='466c497e'/>
    <typedef-decl name='GgoSamplerClass' type-id='ce455515' id='78687fef'/>
    <typedef-decl name='gdouble' type-id='a0eb0f08' id='c9f9340c'/>
    <typedef-decl name='gfloat' type-id='a6c45d85' id='75c8aa89'/>
    <typedef-decl name='glong' type-id='95e97e5f' id='cbe6a0bf'/>
    <typedef-decl name='gulong' type-id='f0981eec' id='4e2dd6ea'/>
    <union-decl name='__anonymous_union__' size-in-bits='64' is-anonymous='yes' visibility='default' id='ac5ab595'>
      <data-member access='public'>
        <var-decl name='v_int' type-id='020cdf12' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='v_uint' type-id='f46be515' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='v_long' type-id='cbe6a0bf' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='v_ulong' type-id='4e2dd6ea' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='v_int64' type-id='fbe68e48' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='v_uint64' type-id='bbb9c8d7' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='v_float' type-id='75c8aa89' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='v_double' type-id='c9f9340c' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='v_pointer' type-id='192c673e' visibility='default'/>
      </data-member>
    </union-decl>
    <pointer-type-def type-id='f4a78312' size-in-bits='64' id='dfb9dfa4'/>
    <pointer-type-def type-id='418c60a4' size-in-bits='64' id='2c096b8b'/>
    <pointer-type-def type-id='93be98a9' size-in-bits='64' id='d8367dee'/>
    <pointer-type-def type-id='d8367dee' size-in-bits='64' id='21c7fb8c'/>
    <pointer-type-def type-id='4552b212' size-in-bits='64' id='f79e7947'/>
    <pointer-type-def type-id='466c497e' size-in-bits='64' id='1b612ff7'/>
    <pointer-type-def type-id='78687fef' size-in-bits='64' id='16028bf2'/>
    <pointer-type-def type-id='e99a0e91' size-in-bits='64' id='2f61898d'/>
    <qualified-type-def type-id='466c497e' const='yes' id='5ec90b4e'/>
    <pointer-type-def type-id='5ec90b4e' size-in-bits='64' id='9a7cee6c'/>
    <qualified-type-def type-id='7f1f37e9' const='yes' id='54a377b9'/>
    <pointer-type-def type-id='54a377b9' size-in-bits='64' id='d0553c69'/>
    <pointer-type-def type-id='4a88c3e3' size-in-bits='64' id='fec9c2ff'/>
    <pointer-type-def type-id='d40a8ff6' size-in-bits='64' id='6b3a4b68'/>
    <pointer-type-def type-id='d32e3ccb' size-in-bits='64' id='3e36690f'/>
    <pointer-type-def type-id='e67a5c67' size-in-bits='64' id='c090f633'/>
    <pointer-type-def type-id='7b808c8f' size-in-bits='64' id='9d4da70b'/>
    <pointer-type-def type-id='76c293d4' size-in-bits='64' id='16406eee'/>
    <class-decl name='_GData' is-struct='yes' visibility='default' is-declaration-only='yes' id='d44f6e4c'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a55337a'/>
    <function-decl name='ggo_sampler_get_type' mangled-name='ggo_sampler_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_sampler_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_sampler_class_set_thread_safe' mangled-name='ggo_sampler_class_set_thread_safe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_sampler_class_set_thread_safe'>
      <parameter type-id='16028bf2'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_sampler_sample' mangled-name='ggo_sampler_sample' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_sampler_sample'>
      <parameter type-id='d28b006a'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='d5717b8b'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='6bdeefd3'/>
    </function-decl>
    <function-decl name='ggo_sampler_fail' mangled-name='ggo_sampler_fail' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_sampler_fail'>
      <parameter type-id='d28b006a'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='f4a78312'>
      <parameter type-id='1d1f8f59'/>
      <parameter type-id='f46be515'/>
      <parameter type-id='2c096b8b'/>
      <return type-id='99f6c59d'/>
    </function-type>
    <function-type size-in-bits='64' id='e99a0e91'>
      <parameter type-id='d28b006a'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='8215193f'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-type>
    <function-type size-in-bits='64' id='4a88c3e3'>
      <parameter type-id='d28b006a'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='8215193f'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='8f8d4a60'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-type>
    <function-type size-in-bits='64' id='d40a8ff6'>
      <parameter type-id='99f6c59d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='d32e3ccb'>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='d8367dee'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='e67a5c67'>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='f46be515'/>
      <parameter type-id='21c7fb8c'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='7b808c8f'>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='f46be515'/>
      <parameter type-id='1b612ff7'/>
      <parameter type-id='d8367dee'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='76c293d4'>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='f46be515'/>
      <parameter type-id='9a7cee6c'/>
      <parameter type-id='d8367dee'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-standard-sampler.c' language='LANG_C11'>
    <typedef-decl name='GgoStandardSampler' type-id='80d7a1cc' id='06f2df22'/>
    <pointer-type-def type-id='06f2df22' size-in-bits='64' id='e960da2b'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a55337b'/>
    <class-decl name='_GgoStandardSampler' is-struct='yes' visibility='default' is-declaration-only='yes' id='80d7a1cc'/>
    <function-decl name='ggo_standard_sampler_get_type' mangled-name='ggo_standard_sampler_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_standard_sampler_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_standard_sampler_new' mangled-name='ggo_standard_sampler_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_standard_sampler_new'>
      <return type-id='e960da2b'/>
    </function-decl>
    <function-decl name='ggo_standard_sampler_set_logit_bias' mangled-name='ggo_standard_sampler_set_logit_bias' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_standard_sampler_set_logit_bias'>
      <parameter type-id='e960da2b'/>
      <parameter type-id='6bdeefd3'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_standard_sampler_get_logit_bias' mangled-name='ggo_standard_sampler_get_logit_bias' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_standard_sampler_get_logit_bias'>
      <parameter type-id='e960da2b'/>
      <parameter type-id='6bdeefd3'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='ggo_standard_sampler_compute_probabilities' mangled-name='ggo_standard_sampler_compute_probabilities' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_standard_sampler_compute_probabilities'>
      <parameter type-id='e960da2b'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='d5717b8b'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-chat-message-json.c' language='LANG_C11'>
    <typedef-decl name='GgoChatMessage' type-id='55002ec7' id='3f6d02c0'/>
    <pointer-type-def type-id='3f6d02c0' size-in-bits='64' id='fcd2c2e9'/>
    <class-decl name='_GgoChatMessage' is-struct='yes' visibility='default' is-declaration-only='yes' id='55002ec7'/>
    <function-decl name='ggo_chat_message_new_from_json' mangled-name='ggo_chat_message_new_from_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_message_new_from_json'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='fcd2c2e9'/>
    </function-decl>
    <function-decl name='ggo_chat_message_to_json' mangled-name='ggo_chat_message_to_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_message_to_json'>
      <parameter type-id='fcd2c2e9'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_chat_message_dup_reasoning' mangled-name='ggo_chat_message_dup_reasoning' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_message_dup_reasoning'>
      <parameter type-id='fcd2c2e9'/>
      <return type-id='26a90f95'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-chat-message.c' language='LANG_C11'>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a55337c'/>
    <function-decl name='ggo_chat_message_get_type' mangled-name='ggo_chat_message_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_message_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_chat_message_new' mangled-name='ggo_chat_message_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_message_new'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='fcd2c2e9'/>
    </function-decl>
    <function-decl name='ggo_chat_message_new_with_images' mangled-name='ggo_chat_message_new_with_images' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_message_new_with_images'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='293a78fd'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='fcd2c2e9'/>
    </function-decl>
    <function-decl name='ggo_chat_message_get_role' mangled-name='ggo_chat_message_get_role' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_message_get_role'>
      <parameter type-id='fcd2c2e9'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_chat_message_get_content' mangled-name='ggo_chat_message_get_content' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_message_get_content'>
      <parameter type-id='fcd2c2e9'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_chat_message_get_fields' mangled-name='ggo_chat_message_get_fields' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_message_get_fields'>
      <parameter type-id='fcd2c2e9'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_chat_message_get_images' mangled-name='ggo_chat_message_get_images' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_message_get_images'>
      <parameter type-id='fcd2c2e9'/>
      <return type-id='1631c805'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-chat-template.c' language='LANG_C11'>
    <typedef-decl name='GgoChatTemplate' type-id='bad4f465' id='2f219f8f'/>
    <typedef-decl name='GgoTemplateOptions' type-id='f62f90bb' id='e10dcb95'/>
    <pointer-type-def type-id='fcd2c2e9' size-in-bits='64' id='c2c898f9'/>
    <pointer-type-def type-id='2f219f8f' size-in-bits='64' id='c422863a'/>
    <pointer-type-def type-id='e10dcb95' size-in-bits='64' id='36d678ce'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c34'/>
    <class-decl name='_GgoChatMessage' is-struct='yes' visibility='default' is-declaration-only='yes' id='55002ec8'/>
    <class-decl name='_GgoTemplateOptions' is-struct='yes' visibility='default' is-declaration-only='yes' id='f62f90bb'/>
    <class-decl name='_GgoTokenizer' is-struct='yes' visibility='default' is-declaration-only='yes' id='2d75d6be'/>
    <class-decl name='_GgoChatTemplate' is-struct='yes' visibility='default' is-declaration-only='yes' id='bad4f465'/>
    <function-decl name='ggo_chat_template_get_type' mangled-name='ggo_chat_template_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_template_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_chat_template_new' mangled-name='ggo_chat_template_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_template_new'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='c422863a'/>
    </function-decl>
    <function-decl name='ggo_chat_template_new_for_tokenizer' mangled-name='ggo_chat_template_new_for_tokenizer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_template_new_for_tokenizer'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='c422863a'/>
    </function-decl>
    <function-decl name='ggo_chat_template_get_source' mangled-name='ggo_chat_template_get_source' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_template_get_source'>
      <parameter type-id='c422863a'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_chat_template_render' mangled-name='ggo_chat_template_render' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_template_render'>
      <parameter type-id='c422863a'/>
      <parameter type-id='c2c898f9'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='36d678ce'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_chat_template_render_async' mangled-name='ggo_chat_template_render_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_template_render_async'>
      <parameter type-id='c422863a'/>
      <parameter type-id='c2c898f9'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='36d678ce'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_chat_template_render_finish' mangled-name='ggo_chat_template_render_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_template_render_finish'>
      <parameter type-id='c422863a'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_chat_template_encode' mangled-name='ggo_chat_template_encode' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_template_encode'>
      <parameter type-id='c422863a'/>
      <parameter type-id='c2c898f9'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='36d678ce'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8215193f'/>
    </function-decl>
    <function-decl name='ggo_chat_template_encode_async' mangled-name='ggo_chat_template_encode_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_template_encode_async'>
      <parameter type-id='c422863a'/>
      <parameter type-id='c2c898f9'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='36d678ce'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_chat_template_encode_finish' mangled-name='ggo_chat_template_encode_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_template_encode_finish'>
      <parameter type-id='c422863a'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8215193f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-template-options.c' language='LANG_C11'>
    <function-decl name='ggo_template_options_get_type' mangled-name='ggo_template_options_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_template_options_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_template_options_new' mangled-name='ggo_template_options_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_template_options_new'>
      <return type-id='36d678ce'/>
    </function-decl>
    <function-decl name='ggo_template_options_get_add_generation_prompt' mangled-name='ggo_template_options_get_add_generation_prompt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_template_options_get_add_generation_prompt'>
      <parameter type-id='36d678ce'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_template_options_set_add_generation_prompt' mangled-name='ggo_template_options_set_add_generation_prompt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_template_options_set_add_generation_prompt'>
      <parameter type-id='36d678ce'/>
      <parameter type-id='b439c6cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_template_options_get_variables' mangled-name='ggo_template_options_get_variables' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_template_options_get_variables'>
      <parameter type-id='36d678ce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_template_options_set_variables' mangled-name='ggo_template_options_set_variables' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_template_options_set_variables'>
      <parameter type-id='36d678ce'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-text-span.c' language='LANG_C11'>
    <class-decl name='_GgoTextSpan' size-in-bits='192' is-struct='yes' visibility='default' id='a957e88a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='parent_instance' type-id='8fa4358e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='GgoTextSpan' type-id='a957e88a' id='d1697cf0'/>
    <pointer-type-def type-id='d1697cf0' size-in-bits='64' id='fb403677'/>
    <function-decl name='ggo_text_span_get_type' mangled-name='ggo_text_span_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_span_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_text_span_get_text' mangled-name='ggo_text_span_get_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_span_get_text'>
      <parameter type-id='fb403677'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_text_span_get_start' mangled-name='ggo_text_span_get_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_span_get_start'>
      <parameter type-id='fb403677'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_text_span_get_end' mangled-name='ggo_text_span_get_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_span_get_end'>
      <parameter type-id='fb403677'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tokenization.c' language='LANG_C11'>
    <typedef-decl name='GgoTokenization' type-id='0b2bb156' id='bc61a104'/>
    <typedef-decl name='gint32' type-id='95e97e5e' id='6bdeefd3'/>
    <pointer-type-def type-id='bc61a104' size-in-bits='64' id='02991a17'/>
    <qualified-type-def type-id='6bdeefd3' const='yes' id='703ab903'/>
    <pointer-type-def type-id='703ab903' size-in-bits='64' id='d5717b8b'/>
    <class-decl name='_GgoTokenization' is-struct='yes' visibility='default' is-declaration-only='yes' id='0b2bb156'/>
    <function-decl name='ggo_tokenization_get_type' mangled-name='ggo_tokenization_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenization_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_tokenization_get_ids' mangled-name='ggo_tokenization_get_ids' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenization_get_ids'>
      <parameter type-id='02991a17'/>
      <parameter type-id='61c923d7'/>
      <return type-id='d5717b8b'/>
    </function-decl>
    <function-decl name='ggo_tokenization_get_type_ids' mangled-name='ggo_tokenization_get_type_ids' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenization_get_type_ids'>
      <parameter type-id='02991a17'/>
      <parameter type-id='61c923d7'/>
      <return type-id='d5717b8b'/>
    </function-decl>
    <function-decl name='ggo_tokenization_get_sequence_ids' mangled-name='ggo_tokenization_get_sequence_ids' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenization_get_sequence_ids'>
      <parameter type-id='02991a17'/>
      <parameter type-id='61c923d7'/>
      <return type-id='d5717b8b'/>
    </function-decl>
    <function-decl name='ggo_tokenization_get_word_ids' mangled-name='ggo_tokenization_get_word_ids' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenization_get_word_ids'>
      <parameter type-id='02991a17'/>
      <parameter type-id='61c923d7'/>
      <return type-id='d5717b8b'/>
    </function-decl>
    <function-decl name='ggo_tokenization_get_offsets' mangled-name='ggo_tokenization_get_offsets' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenization_get_offsets'>
      <parameter type-id='02991a17'/>
      <parameter type-id='61c923d7'/>
      <return type-id='d5717b8b'/>
    </function-decl>
    <function-decl name='ggo_tokenization_get_n_truncated' mangled-name='ggo_tokenization_get_n_truncated' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenization_get_n_truncated'>
      <parameter type-id='02991a17'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tokenizer-decode.c' language='LANG_C11'>
    <enum-decl name='GgoDecodeFlags' naming-typedef-id='44e2d288' id='b7425314'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_DECODE_NONE' value='0'/>
      <enumerator name='GGO_DECODE_SKIP_SPECIAL' value='1'/>
    </enum-decl>
    <typedef-decl name='GgoDecodeFlags' type-id='b7425314' id='44e2d288'/>
    <typedef-decl name='GgoTokenizer' type-id='2d75d6bf' id='30bb5a54'/>
    <pointer-type-def type-id='30bb5a54' size-in-bits='64' id='9e7abf51'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c35'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7d9'/>
    <class-decl name='_GgoTokenizer' is-struct='yes' visibility='default' is-declaration-only='yes' id='2d75d6bf'/>
    <function-decl name='ggo_tokenizer_decode' mangled-name='ggo_tokenizer_decode' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_decode'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='d5717b8b'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_decode_full' mangled-name='ggo_tokenizer_decode_full' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_decode_full'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='d5717b8b'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='44e2d288'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_decode_full_async' mangled-name='ggo_tokenizer_decode_full_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_decode_full_async'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='d5717b8b'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='44e2d288'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_decode_full_finish' mangled-name='ggo_tokenizer_decode_full_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_decode_full_finish'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_get_token_bytes' mangled-name='ggo_tokenizer_get_token_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_get_token_bytes'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='6bdeefd3'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='071db145'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tokenizer-encode.c' language='LANG_C11'>
    <enum-decl name='GgoEncodeFlags' naming-typedef-id='abe986f4' id='5f7fee80'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_ENCODE_NONE' value='0'/>
      <enumerator name='GGO_ENCODE_PARSE_SPECIAL' value='1'/>
      <enumerator name='GGO_ENCODE_ADD_SPECIAL' value='2'/>
    </enum-decl>
    <class-decl name='_GArray' size-in-bits='128' is-struct='yes' visibility='default' id='8a85a698'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='05ed1720' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='len' type-id='f46be515' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='GArray' type-id='8a85a698' id='aa5fd9fa'/>
    <typedef-decl name='GgoEncodeFlags' type-id='5f7fee80' id='abe986f4'/>
    <pointer-type-def type-id='aa5fd9fa' size-in-bits='64' id='8215193f'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c36'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7da'/>
    <class-decl name='_GgoTokenizer' is-struct='yes' visibility='default' is-declaration-only='yes' id='2d75d6c0'/>
    <function-decl name='ggo_tokenizer_encode' mangled-name='ggo_tokenizer_encode' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_encode'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8215193f'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_encode_full' mangled-name='ggo_tokenizer_encode_full' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_encode_full'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='abe986f4'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8215193f'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_encode_bytes' mangled-name='ggo_tokenizer_encode_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_encode_bytes'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='071db145'/>
      <parameter type-id='abe986f4'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8215193f'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_encode_full_async' mangled-name='ggo_tokenizer_encode_full_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_encode_full_async'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='abe986f4'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_encode_full_finish' mangled-name='ggo_tokenizer_encode_full_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_encode_full_finish'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8215193f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tokenizer-offsets.c' language='LANG_C11'>
    <enum-decl name='GgoTextUnit' naming-typedef-id='e132c3be' id='fef53462'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_TEXT_UNIT_BYTE' value='1'/>
      <enumerator name='GGO_TEXT_UNIT_CHARACTER' value='2'/>
      <enumerator name='GGO_TEXT_UNIT_UTF16' value='3'/>
    </enum-decl>
    <typedef-decl name='GgoTextUnit' type-id='fef53462' id='e132c3be'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c37'/>
    <class-decl name='_GgoTokenization' is-struct='yes' visibility='default' is-declaration-only='yes' id='0b2bb157'/>
    <class-decl name='_GgoTokenizer' is-struct='yes' visibility='default' is-declaration-only='yes' id='2d75d6c1'/>
    <function-decl name='ggo_tokenizer_tokenize' mangled-name='ggo_tokenizer_tokenize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_tokenize'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='abe986f4'/>
      <parameter type-id='e132c3be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='02991a17'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_tokenize_async' mangled-name='ggo_tokenizer_tokenize_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_tokenize_async'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='abe986f4'/>
      <parameter type-id='e132c3be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_tokenize_finish' mangled-name='ggo_tokenizer_tokenize_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_tokenize_finish'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='02991a17'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_split' mangled-name='ggo_tokenizer_split' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_split'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='e132c3be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_split_async' mangled-name='ggo_tokenizer_split_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_split_async'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='e132c3be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_split_finish' mangled-name='ggo_tokenizer_split_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_split_finish'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tokenizer.c' language='LANG_C11'>
    <pointer-type-def type-id='6bdeefd3' size-in-bits='64' id='8f8d4a60'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c38'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b3926'/>
    <function-decl name='ggo_tokenizer_get_type' mangled-name='ggo_tokenizer_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_load' mangled-name='ggo_tokenizer_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_load'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='9e7abf51'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_load_async' mangled-name='ggo_tokenizer_load_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_load_async'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_load_finish' mangled-name='ggo_tokenizer_load_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_load_finish'>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='9e7abf51'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_release' mangled-name='ggo_tokenizer_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_release'>
      <parameter type-id='9e7abf51'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_id_to_token' mangled-name='ggo_tokenizer_id_to_token' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_id_to_token'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='6bdeefd3'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_token_to_id' mangled-name='ggo_tokenizer_token_to_id' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_token_to_id'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='80f4b756'/>
      <return type-id='6bdeefd3'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_is_special' mangled-name='ggo_tokenizer_is_special' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_is_special'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='6bdeefd3'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_is_end' mangled-name='ggo_tokenizer_is_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_is_end'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='6bdeefd3'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_get_end_ids' mangled-name='ggo_tokenizer_get_end_ids' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_get_end_ids'>
      <parameter type-id='9e7abf51'/>
      <parameter type-id='61c923d7'/>
      <return type-id='8f8d4a60'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_get_vocabulary_size' mangled-name='ggo_tokenizer_get_vocabulary_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_get_vocabulary_size'>
      <parameter type-id='9e7abf51'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_get_bos_id' mangled-name='ggo_tokenizer_get_bos_id' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_get_bos_id'>
      <parameter type-id='9e7abf51'/>
      <return type-id='6bdeefd3'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_get_eos_id' mangled-name='ggo_tokenizer_get_eos_id' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_get_eos_id'>
      <parameter type-id='9e7abf51'/>
      <return type-id='6bdeefd3'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_get_pad_id' mangled-name='ggo_tokenizer_get_pad_id' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_get_pad_id'>
      <parameter type-id='9e7abf51'/>
      <return type-id='6bdeefd3'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_get_unknown_id' mangled-name='ggo_tokenizer_get_unknown_id' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_get_unknown_id'>
      <parameter type-id='9e7abf51'/>
      <return type-id='6bdeefd3'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_get_add_bos' mangled-name='ggo_tokenizer_get_add_bos' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_get_add_bos'>
      <parameter type-id='9e7abf51'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_dup_chat_template' mangled-name='ggo_tokenizer_dup_chat_template' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_dup_chat_template'>
      <parameter type-id='9e7abf51'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_tokenizer_get_byte_size' mangled-name='ggo_tokenizer_get_byte_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tokenizer_get_byte_size'>
      <parameter type-id='9e7abf51'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tool-call.c' language='LANG_C11'>
    <typedef-decl name='GgoToolCall' type-id='4f2bd69b' id='75a95725'/>
    <pointer-type-def type-id='75a95725' size-in-bits='64' id='702241c8'/>
    <class-decl name='_GgoChatMessage' is-struct='yes' visibility='default' is-declaration-only='yes' id='55002ec9'/>
    <class-decl name='_GgoToolCall' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f2bd69b'/>
    <function-decl name='ggo_tool_call_get_type' mangled-name='ggo_tool_call_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tool_call_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_chat_message_get_tool_calls' mangled-name='ggo_chat_message_get_tool_calls' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_chat_message_get_tool_calls'>
      <parameter type-id='fcd2c2e9'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_tool_call_get_id' mangled-name='ggo_tool_call_get_id' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tool_call_get_id'>
      <parameter type-id='702241c8'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_tool_call_get_name' mangled-name='ggo_tool_call_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tool_call_get_name'>
      <parameter type-id='702241c8'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_tool_call_get_arguments_json' mangled-name='ggo_tool_call_get_arguments_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tool_call_get_arguments_json'>
      <parameter type-id='702241c8'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tool.c' language='LANG_C11'>
    <typedef-decl name='GgoTool' type-id='22dd174b' id='09dd9f41'/>
    <pointer-type-def type-id='09dd9f41' size-in-bits='64' id='877eda8c'/>
    <class-decl name='_GgoTool' is-struct='yes' visibility='default' is-declaration-only='yes' id='22dd174b'/>
    <function-decl name='ggo_tool_get_type' mangled-name='ggo_tool_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tool_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_tool_new' mangled-name='ggo_tool_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tool_new'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='877eda8c'/>
    </function-decl>
    <function-decl name='ggo_tool_new_from_json' mangled-name='ggo_tool_new_from_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tool_new_from_json'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='877eda8c'/>
    </function-decl>
    <function-decl name='ggo_tool_to_json' mangled-name='ggo_tool_to_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tool_to_json'>
      <parameter type-id='877eda8c'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='ggo_tool_get_name' mangled-name='ggo_tool_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tool_get_name'>
      <parameter type-id='877eda8c'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_tool_get_description' mangled-name='ggo_tool_get_description' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tool_get_description'>
      <parameter type-id='877eda8c'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_tool_get_parameters' mangled-name='ggo_tool_get_parameters' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tool_get_parameters'>
      <parameter type-id='877eda8c'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-memory.c' language='LANG_C11'>
    <typedef-decl name='guint64' type-id='f0981eec' id='bbb9c8d7'/>
    <function-decl name='ggo_get_memory_size' mangled-name='ggo_get_memory_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_get_memory_size'>
      <return type-id='bbb9c8d7'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-version.c' language='LANG_C11'>
    <function-decl name='ggo_get_major_version' mangled-name='ggo_get_major_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_get_major_version'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='ggo_get_minor_version' mangled-name='ggo_get_minor_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_get_minor_version'>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-arrange.c' language='LANG_C11'>
    <enum-decl name='GgoPadMode' naming-typedef-id='c2eb6ccb' id='a7a5caef'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_PAD_MODE_INVALID' value='0'/>
      <enumerator name='GGO_PAD_MODE_CONSTANT' value='1'/>
      <enumerator name='GGO_PAD_MODE_REFLECT' value='2'/>
      <enumerator name='GGO_PAD_MODE_EDGE' value='3'/>
      <enumerator name='GGO_PAD_MODE_WRAP' value='4'/>
    </enum-decl>
    <typedef-decl name='GgoPadMode' type-id='a7a5caef' id='c2eb6ccb'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a55337d'/>
    <function-decl name='ggo_tensor_pad' mangled-name='ggo_tensor_pad' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_pad'>
      <parameter type-id='99b67505'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='c2eb6ccb'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_split_sizes' mangled-name='ggo_tensor_split_sizes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_split_sizes'>
      <parameter type-id='99b67505'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_tensor_tile' mangled-name='ggo_tensor_tile' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_tile'>
      <parameter type-id='99b67505'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_tril' mangled-name='ggo_tensor_tril' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_tril'>
      <parameter type-id='99b67505'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_triu' mangled-name='ggo_tensor_triu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_triu'>
      <parameter type-id='99b67505'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_one_hot' mangled-name='ggo_tensor_one_hot' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_one_hot'>
      <parameter type-id='99b67505'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_full' mangled-name='ggo_tensor_full' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_full'>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='0c467667'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_zeros' mangled-name='ggo_tensor_zeros' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_zeros'>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='0c467667'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_ones' mangled-name='ggo_tensor_ones' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_ones'>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='0c467667'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_arange' mangled-name='ggo_tensor_arange' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_arange'>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='0c467667'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-audio.c' language='LANG_C11'>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a55337e'/>
    <function-decl name='ggo_tensor_resample' mangled-name='ggo_tensor_resample' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_resample'>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_resample_piece' mangled-name='ggo_tensor_resample_piece' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_resample_piece'>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_log_mel_spectrogram' mangled-name='ggo_tensor_log_mel_spectrogram' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_log_mel_spectrogram'>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-channels.c' language='LANG_C11'>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a55337f'/>
    <function-decl name='ggo_tensor_batch_norm' mangled-name='ggo_tensor_batch_norm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_batch_norm'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_group_norm' mangled-name='ggo_tensor_group_norm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_group_norm'>
      <parameter type-id='99b67505'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_instance_norm' mangled-name='ggo_tensor_instance_norm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_instance_norm'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_local_response_norm' mangled-name='ggo_tensor_local_response_norm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_local_response_norm'>
      <parameter type-id='99b67505'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_depth_to_space' mangled-name='ggo_tensor_depth_to_space' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_depth_to_space'>
      <parameter type-id='99b67505'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_space_to_depth' mangled-name='ggo_tensor_space_to_depth' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_space_to_depth'>
      <parameter type-id='99b67505'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-einsum.c' language='LANG_C11'>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553380'/>
    <function-decl name='ggo_tensor_einsum' mangled-name='ggo_tensor_einsum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_einsum'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='293a78fd'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-indexing.c' language='LANG_C11'>
    <enum-decl name='GgoCumsumFlags' naming-typedef-id='22185734' id='9b49a938'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_CUMSUM_NONE' value='0'/>
      <enumerator name='GGO_CUMSUM_EXCLUSIVE' value='1'/>
      <enumerator name='GGO_CUMSUM_REVERSE' value='2'/>
    </enum-decl>
    <enum-decl name='GgoScatterMode' naming-typedef-id='86a09a54' id='abd4ed18'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GGO_SCATTER_MODE_INVALID' value='0'/>
      <enumerator name='GGO_SCATTER_MODE_REPLACE' value='1'/>
      <enumerator name='GGO_SCATTER_MODE_ADD' value='2'/>
      <enumerator name='GGO_SCATTER_MODE_MULTIPLY' value='3'/>
      <enumerator name='GGO_SCATTER_MODE_MAX' value='4'/>
      <enumerator name='GGO_SCATTER_MODE_MIN' value='5'/>
    </enum-decl>
    <typedef-decl name='GgoCumsumFlags' type-id='9b49a938' id='22185734'/>
    <typedef-decl name='GgoScatterMode' type-id='abd4ed18' id='86a09a54'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553381'/>
    <function-decl name='ggo_tensor_take_along_axis' mangled-name='ggo_tensor_take_along_axis' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_take_along_axis'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_scatter' mangled-name='ggo_tensor_scatter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_scatter'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='86a09a54'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_gather_nd' mangled-name='ggo_tensor_gather_nd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_gather_nd'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_scatter_nd' mangled-name='ggo_tensor_scatter_nd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_scatter_nd'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='86a09a54'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_top_k_indices' mangled-name='ggo_tensor_top_k_indices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_top_k_indices'>
      <parameter type-id='99b67505'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_top_k' mangled-name='ggo_tensor_top_k' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_top_k'>
      <parameter type-id='99b67505'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_tensor_cumsum' mangled-name='ggo_tensor_cumsum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_cumsum'>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='22185734'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_argsort' mangled-name='ggo_tensor_argsort' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_argsort'>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_sort' mangled-name='ggo_tensor_sort' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_sort'>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-pixels.c' language='LANG_C11'>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7db'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553382'/>
    <function-decl name='ggo_tensor_new_from_pixels' mangled-name='ggo_tensor_new_from_pixels' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_new_from_pixels'>
      <parameter type-id='071db145'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-reduce.c' language='LANG_C11'>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553383'/>
    <function-decl name='ggo_tensor_sum' mangled-name='ggo_tensor_sum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_sum'>
      <parameter type-id='99b67505'/>
      <parameter type-id='6d60f45d'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_mean' mangled-name='ggo_tensor_mean' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_mean'>
      <parameter type-id='99b67505'/>
      <parameter type-id='6d60f45d'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_prod' mangled-name='ggo_tensor_prod' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_prod'>
      <parameter type-id='99b67505'/>
      <parameter type-id='6d60f45d'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_max' mangled-name='ggo_tensor_max' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_max'>
      <parameter type-id='99b67505'/>
      <parameter type-id='6d60f45d'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_min' mangled-name='ggo_tensor_min' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_min'>
      <parameter type-id='99b67505'/>
      <parameter type-id='6d60f45d'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_argmax' mangled-name='ggo_tensor_argmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_argmax'>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_argmin' mangled-name='ggo_tensor_argmin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_argmin'>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_var' mangled-name='ggo_tensor_var' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_var'>
      <parameter type-id='99b67505'/>
      <parameter type-id='6d60f45d'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_std' mangled-name='ggo_tensor_std' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_std'>
      <parameter type-id='99b67505'/>
      <parameter type-id='6d60f45d'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_any' mangled-name='ggo_tensor_any' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_any'>
      <parameter type-id='99b67505'/>
      <parameter type-id='6d60f45d'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_all' mangled-name='ggo_tensor_all' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_all'>
      <parameter type-id='99b67505'/>
      <parameter type-id='6d60f45d'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='b439c6cb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-resize.c' language='LANG_C11'>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553384'/>
    <function-decl name='ggo_tensor_resize' mangled-name='ggo_tensor_resize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_resize'>
      <parameter type-id='99b67505'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='06ee03e8'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-tensor-vision.c' language='LANG_C11'>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553385'/>
    <class-decl name='_GgoWindowOptions' is-struct='yes' visibility='default' is-declaration-only='yes' id='9210fc72'/>
    <function-decl name='ggo_tensor_conv' mangled-name='ggo_tensor_conv' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_conv'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='8f1a7494'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_conv_transpose' mangled-name='ggo_tensor_conv_transpose' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_conv_transpose'>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='8f1a7494'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_max_pool' mangled-name='ggo_tensor_max_pool' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_max_pool'>
      <parameter type-id='99b67505'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='8f1a7494'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_tensor_average_pool' mangled-name='ggo_tensor_average_pool' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_tensor_average_pool'>
      <parameter type-id='99b67505'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='8f1a7494'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-weight-writer.c' language='LANG_C11'>
    <typedef-decl name='GgoWeightWriter' type-id='0ba1bf42' id='b0f8183c'/>
    <pointer-type-def type-id='b0f8183c' size-in-bits='64' id='8c3405bb'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c39'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b3927'/>
    <class-decl name='_GVariant' is-struct='yes' visibility='default' is-declaration-only='yes' id='67e60dd5'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553386'/>
    <class-decl name='_GgoWeightFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='ecd8c28c'/>
    <class-decl name='_GgoWeightWriter' is-struct='yes' visibility='default' is-declaration-only='yes' id='0ba1bf42'/>
    <function-decl name='ggo_weight_writer_get_type' mangled-name='ggo_weight_writer_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_writer_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_weight_writer_new' mangled-name='ggo_weight_writer_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_writer_new'>
      <parameter type-id='6326d7fc'/>
      <return type-id='8c3405bb'/>
    </function-decl>
    <function-decl name='ggo_weight_writer_add_tensor' mangled-name='ggo_weight_writer_add_tensor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_writer_add_tensor'>
      <parameter type-id='8c3405bb'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_weight_writer_set_metadata_as' mangled-name='ggo_weight_writer_set_metadata_as' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_writer_set_metadata_as'>
      <parameter type-id='8c3405bb'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='0ed6a5e7'/>
      <parameter type-id='40f9e2ca'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_weight_writer_set_metadata' mangled-name='ggo_weight_writer_set_metadata' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_writer_set_metadata'>
      <parameter type-id='8c3405bb'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='0ed6a5e7'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_weight_writer_copy_metadata' mangled-name='ggo_weight_writer_copy_metadata' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_writer_copy_metadata'>
      <parameter type-id='8c3405bb'/>
      <parameter type-id='8de50ae8'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_weight_writer_save' mangled-name='ggo_weight_writer_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_writer_save'>
      <parameter type-id='8c3405bb'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_weight_writer_save_async' mangled-name='ggo_weight_writer_save_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_writer_save_async'>
      <parameter type-id='8c3405bb'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_weight_writer_save_finish' mangled-name='ggo_weight_writer_save_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_writer_save_finish'>
      <parameter type-id='8c3405bb'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_weight_writer_release' mangled-name='ggo_weight_writer_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_writer_release'>
      <parameter type-id='8c3405bb'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-model-converter.c' language='LANG_C11'>
    <typedef-decl name='GgoModelConverter' type-id='35af022e' id='fb70e2f0'/>
    <pointer-type-def type-id='fb70e2f0' size-in-bits='64' id='6976378b'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c3a'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b3928'/>
    <class-decl name='_GgoModelConverter' is-struct='yes' visibility='default' is-declaration-only='yes' id='35af022e'/>
    <function-decl name='ggo_model_converter_get_type' mangled-name='ggo_model_converter_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_converter_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_model_converter_new' mangled-name='ggo_model_converter_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_converter_new'>
      <parameter type-id='28b754be'/>
      <return type-id='6976378b'/>
    </function-decl>
    <function-decl name='ggo_model_converter_save' mangled-name='ggo_model_converter_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_converter_save'>
      <parameter type-id='6976378b'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_model_converter_save_async' mangled-name='ggo_model_converter_save_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_converter_save_async'>
      <parameter type-id='6976378b'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_model_converter_save_finish' mangled-name='ggo_model_converter_save_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_converter_save_finish'>
      <parameter type-id='6976378b'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-classification.c' language='LANG_C11'>
    <typedef-decl name='GgoClassification' type-id='28ecde1d' id='b84e5447'/>
    <pointer-type-def type-id='b84e5447' size-in-bits='64' id='4d5e0b6a'/>
    <qualified-type-def type-id='a6c45d85' const='yes' id='73f3791e'/>
    <pointer-type-def type-id='73f3791e' size-in-bits='64' id='bc47ccdc'/>
    <class-decl name='_GgoClassification' is-struct='yes' visibility='default' is-declaration-only='yes' id='28ecde1d'/>
    <function-decl name='ggo_classification_get_type' mangled-name='ggo_classification_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_classification_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_classification_get_label' mangled-name='ggo_classification_get_label' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_classification_get_label'>
      <parameter type-id='4d5e0b6a'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_classification_get_score' mangled-name='ggo_classification_get_score' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_classification_get_score'>
      <parameter type-id='4d5e0b6a'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='ggo_classification_get_labels' mangled-name='ggo_classification_get_labels' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_classification_get_labels'>
      <parameter type-id='4d5e0b6a'/>
      <return type-id='13956559'/>
    </function-decl>
    <function-decl name='ggo_classification_get_scores' mangled-name='ggo_classification_get_scores' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_classification_get_scores'>
      <parameter type-id='4d5e0b6a'/>
      <parameter type-id='61c923d7'/>
      <return type-id='bc47ccdc'/>
    </function-decl>
    <function-decl name='ggo_classification_get_logits' mangled-name='ggo_classification_get_logits' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_classification_get_logits'>
      <parameter type-id='4d5e0b6a'/>
      <parameter type-id='61c923d7'/>
      <return type-id='bc47ccdc'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-embedding-model.c' language='LANG_C11'>
    <typedef-decl name='GgoEmbeddingModel' type-id='9dd64694' id='21c64589'/>
    <typedef-decl name='GgoTextOptions' type-id='dd009954' id='1b4ecb4e'/>
    <pointer-type-def type-id='21c64589' size-in-bits='64' id='e6f272c4'/>
    <pointer-type-def type-id='1b4ecb4e' size-in-bits='64' id='99947ba7'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c3b'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b3929'/>
    <class-decl name='_GgoComputePlan' is-struct='yes' visibility='default' is-declaration-only='yes' id='449e85dc'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553387'/>
    <class-decl name='_GgoTokenizer' is-struct='yes' visibility='default' is-declaration-only='yes' id='2d75d6c2'/>
    <class-decl name='_GgoEmbeddingModel' is-struct='yes' visibility='default' is-declaration-only='yes' id='9dd64694'/>
    <function-decl name='ggo_embedding_model_get_type' mangled-name='ggo_embedding_model_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_load' mangled-name='ggo_embedding_model_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_load'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='e6f272c4'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_load_async' mangled-name='ggo_embedding_model_load_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_load_async'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_load_finish' mangled-name='ggo_embedding_model_load_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_load_finish'>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='e6f272c4'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_embed' mangled-name='ggo_embedding_model_embed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_embed'>
      <parameter type-id='e6f272c4'/>
      <parameter type-id='13956559'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_embed_async' mangled-name='ggo_embedding_model_embed_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_embed_async'>
      <parameter type-id='e6f272c4'/>
      <parameter type-id='13956559'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_embed_finish' mangled-name='ggo_embedding_model_embed_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_embed_finish'>
      <parameter type-id='e6f272c4'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_embed_full' mangled-name='ggo_embedding_model_embed_full' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_embed_full'>
      <parameter type-id='e6f272c4'/>
      <parameter type-id='13956559'/>
      <parameter type-id='99947ba7'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_embed_full_async' mangled-name='ggo_embedding_model_embed_full_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_embed_full_async'>
      <parameter type-id='e6f272c4'/>
      <parameter type-id='13956559'/>
      <parameter type-id='99947ba7'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_split' mangled-name='ggo_embedding_model_split' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_split'>
      <parameter type-id='e6f272c4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='99947ba7'/>
      <parameter type-id='e132c3be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_split_async' mangled-name='ggo_embedding_model_split_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_split_async'>
      <parameter type-id='e6f272c4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='99947ba7'/>
      <parameter type-id='e132c3be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_split_finish' mangled-name='ggo_embedding_model_split_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_split_finish'>
      <parameter type-id='e6f272c4'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_get_tokenizer' mangled-name='ggo_embedding_model_get_tokenizer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_get_tokenizer'>
      <parameter type-id='e6f272c4'/>
      <return type-id='9e7abf51'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_prepare_plan' mangled-name='ggo_embedding_model_prepare_plan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_prepare_plan'>
      <parameter type-id='e6f272c4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='12dbfee0'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_prepare_plan_async' mangled-name='ggo_embedding_model_prepare_plan_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_prepare_plan_async'>
      <parameter type-id='e6f272c4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_prepare_plan_finish' mangled-name='ggo_embedding_model_prepare_plan_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_prepare_plan_finish'>
      <parameter type-id='e6f272c4'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='12dbfee0'/>
    </function-decl>
    <function-decl name='ggo_embedding_model_release' mangled-name='ggo_embedding_model_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_embedding_model_release'>
      <parameter type-id='e6f272c4'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <class-decl name='_GgoTextOptions' is-struct='yes' visibility='default' is-declaration-only='yes' id='dd009954'/>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-labeled-span.c' language='LANG_C11'>
    <typedef-decl name='GgoLabeledSpan' type-id='940332b8' id='6fa1ab56'/>
    <pointer-type-def type-id='6fa1ab56' size-in-bits='64' id='8c9f0557'/>
    <class-decl name='_GgoLabeledSpan' is-struct='yes' visibility='default' is-declaration-only='yes' id='940332b8'/>
    <function-decl name='ggo_labeled_span_get_type' mangled-name='ggo_labeled_span_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_labeled_span_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_labeled_span_get_label' mangled-name='ggo_labeled_span_get_label' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_labeled_span_get_label'>
      <parameter type-id='8c9f0557'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_labeled_span_get_score' mangled-name='ggo_labeled_span_get_score' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_labeled_span_get_score'>
      <parameter type-id='8c9f0557'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-text-classifier-calls.c' language='LANG_C11'>
    <typedef-decl name='GgoTextClassifier' type-id='fce67bfc' id='004dc5c5'/>
    <pointer-type-def type-id='004dc5c5' size-in-bits='64' id='5cbac3bc'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c3c'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553388'/>
    <class-decl name='_GgoTextClassifier' is-struct='yes' visibility='default' is-declaration-only='yes' id='fce67bfc'/>
    <function-decl name='ggo_text_classifier_classify' mangled-name='ggo_text_classifier_classify' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_classify'>
      <parameter type-id='5cbac3bc'/>
      <parameter type-id='13956559'/>
      <parameter type-id='99947ba7'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_classify_async' mangled-name='ggo_text_classifier_classify_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_classify_async'>
      <parameter type-id='5cbac3bc'/>
      <parameter type-id='13956559'/>
      <parameter type-id='99947ba7'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_classify_finish' mangled-name='ggo_text_classifier_classify_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_classify_finish'>
      <parameter type-id='5cbac3bc'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_classify_pairs' mangled-name='ggo_text_classifier_classify_pairs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_classify_pairs'>
      <parameter type-id='5cbac3bc'/>
      <parameter type-id='13956559'/>
      <parameter type-id='13956559'/>
      <parameter type-id='99947ba7'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_classify_pairs_async' mangled-name='ggo_text_classifier_classify_pairs_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_classify_pairs_async'>
      <parameter type-id='5cbac3bc'/>
      <parameter type-id='13956559'/>
      <parameter type-id='13956559'/>
      <parameter type-id='99947ba7'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_rank' mangled-name='ggo_text_classifier_rank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_rank'>
      <parameter type-id='5cbac3bc'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='13956559'/>
      <parameter type-id='99947ba7'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_rank_async' mangled-name='ggo_text_classifier_rank_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_rank_async'>
      <parameter type-id='5cbac3bc'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='13956559'/>
      <parameter type-id='99947ba7'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_rank_finish' mangled-name='ggo_text_classifier_rank_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_rank_finish'>
      <parameter type-id='5cbac3bc'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_find_spans' mangled-name='ggo_text_classifier_find_spans' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_find_spans'>
      <parameter type-id='5cbac3bc'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='99947ba7'/>
      <parameter type-id='e132c3be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_find_spans_async' mangled-name='ggo_text_classifier_find_spans_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_find_spans_async'>
      <parameter type-id='5cbac3bc'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='99947ba7'/>
      <parameter type-id='e132c3be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_find_spans_finish' mangled-name='ggo_text_classifier_find_spans_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_find_spans_finish'>
      <parameter type-id='5cbac3bc'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-text-classifier.c' language='LANG_C11'>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c3d'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b392a'/>
    <class-decl name='_GgoTokenizer' is-struct='yes' visibility='default' is-declaration-only='yes' id='2d75d6c3'/>
    <function-decl name='ggo_text_classifier_get_type' mangled-name='ggo_text_classifier_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_load' mangled-name='ggo_text_classifier_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_load'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='5cbac3bc'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_load_async' mangled-name='ggo_text_classifier_load_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_load_async'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_load_finish' mangled-name='ggo_text_classifier_load_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_load_finish'>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='5cbac3bc'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_get_tokenizer' mangled-name='ggo_text_classifier_get_tokenizer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_get_tokenizer'>
      <parameter type-id='5cbac3bc'/>
      <return type-id='9e7abf51'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_get_labels' mangled-name='ggo_text_classifier_get_labels' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_get_labels'>
      <parameter type-id='5cbac3bc'/>
      <return type-id='13956559'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_get_finds_spans' mangled-name='ggo_text_classifier_get_finds_spans' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_get_finds_spans'>
      <parameter type-id='5cbac3bc'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_release' mangled-name='ggo_text_classifier_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_release'>
      <parameter type-id='5cbac3bc'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_split' mangled-name='ggo_text_classifier_split' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_split'>
      <parameter type-id='5cbac3bc'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='99947ba7'/>
      <parameter type-id='e132c3be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_split_async' mangled-name='ggo_text_classifier_split_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_split_async'>
      <parameter type-id='5cbac3bc'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='99947ba7'/>
      <parameter type-id='e132c3be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_text_classifier_split_finish' mangled-name='ggo_text_classifier_split_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_classifier_split_finish'>
      <parameter type-id='5cbac3bc'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1631c805'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-text-options.c' language='LANG_C11'>
    <function-decl name='ggo_text_options_get_type' mangled-name='ggo_text_options_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_options_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_text_options_new' mangled-name='ggo_text_options_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_options_new'>
      <return type-id='99947ba7'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-adapter.c' language='LANG_C11'>
    <typedef-decl name='GgoAdapter' type-id='ad2baba8' id='2e83544e'/>
    <typedef-decl name='GgoLanguageModel' type-id='654be04d' id='45b9142e'/>
    <typedef-decl name='GgoSession' type-id='24068a5c' id='521a1b41'/>
    <pointer-type-def type-id='2e83544e' size-in-bits='64' id='d14fa2b3'/>
    <pointer-type-def type-id='45b9142e' size-in-bits='64' id='32d002f3'/>
    <pointer-type-def type-id='521a1b41' size-in-bits='64' id='f6b33b6e'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c3e'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b392b'/>
    <class-decl name='_GgoLanguageModel' is-struct='yes' visibility='default' is-declaration-only='yes' id='654be04d'/>
    <class-decl name='_GgoAdapter' is-struct='yes' visibility='default' is-declaration-only='yes' id='ad2baba8'/>
    <function-decl name='ggo_adapter_get_type' mangled-name='ggo_adapter_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_adapter_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_adapter_load' mangled-name='ggo_adapter_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_adapter_load'>
      <parameter type-id='32d002f3'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='d14fa2b3'/>
    </function-decl>
    <function-decl name='ggo_adapter_load_async' mangled-name='ggo_adapter_load_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_adapter_load_async'>
      <parameter type-id='32d002f3'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_adapter_load_finish' mangled-name='ggo_adapter_load_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_adapter_load_finish'>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='d14fa2b3'/>
    </function-decl>
    <function-decl name='ggo_adapter_release' mangled-name='ggo_adapter_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_adapter_release'>
      <parameter type-id='d14fa2b3'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_session_add_adapter' mangled-name='ggo_session_add_adapter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_add_adapter'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='d14fa2b3'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_session_remove_adapter' mangled-name='ggo_session_remove_adapter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_remove_adapter'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='d14fa2b3'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <class-decl name='_GgoSession' is-struct='yes' visibility='default' is-declaration-only='yes' id='24068a5c'/>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-completion.c' language='LANG_C11'>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c3f'/>
    <class-decl name='_GgoLanguageModel' is-struct='yes' visibility='default' is-declaration-only='yes' id='654be04e'/>
    <function-decl name='ggo_language_model_generate' mangled-name='ggo_language_model_generate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_generate'>
      <parameter type-id='32d002f3'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1a41f16e'/>
    </function-decl>
    <function-decl name='ggo_language_model_generate_async' mangled-name='ggo_language_model_generate_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_generate_async'>
      <parameter type-id='32d002f3'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_language_model_generate_finish' mangled-name='ggo_language_model_generate_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_generate_finish'>
      <parameter type-id='32d002f3'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1a41f16e'/>
    </function-decl>
    <function-decl name='ggo_language_model_generate_from_tokens' mangled-name='ggo_language_model_generate_from_tokens' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_generate_from_tokens'>
      <parameter type-id='32d002f3'/>
      <parameter type-id='d5717b8b'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1a41f16e'/>
    </function-decl>
    <function-decl name='ggo_language_model_generate_from_tokens_async' mangled-name='ggo_language_model_generate_from_tokens_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_generate_from_tokens_async'>
      <parameter type-id='32d002f3'/>
      <parameter type-id='d5717b8b'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='5e6a5c77'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_language_model_generate_from_tokens_finish' mangled-name='ggo_language_model_generate_from_tokens_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_generate_from_tokens_finish'>
      <parameter type-id='32d002f3'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1a41f16e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-language-model.c' language='LANG_C11'>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c40'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b392c'/>
    <class-decl name='_GgoStandardSampler' is-struct='yes' visibility='default' is-declaration-only='yes' id='80d7a1cd'/>
    <class-decl name='_GgoTokenizer' is-struct='yes' visibility='default' is-declaration-only='yes' id='2d75d6c4'/>
    <function-decl name='ggo_language_model_get_type' mangled-name='ggo_language_model_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_language_model_load' mangled-name='ggo_language_model_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_load'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='32d002f3'/>
    </function-decl>
    <function-decl name='ggo_language_model_load_async' mangled-name='ggo_language_model_load_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_load_async'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_language_model_load_finish' mangled-name='ggo_language_model_load_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_load_finish'>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='32d002f3'/>
    </function-decl>
    <function-decl name='ggo_language_model_get_architecture' mangled-name='ggo_language_model_get_architecture' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_get_architecture'>
      <parameter type-id='32d002f3'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ggo_language_model_get_tokenizer' mangled-name='ggo_language_model_get_tokenizer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_get_tokenizer'>
      <parameter type-id='32d002f3'/>
      <return type-id='9e7abf51'/>
    </function-decl>
    <function-decl name='ggo_language_model_get_has_vision' mangled-name='ggo_language_model_get_has_vision' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_get_has_vision'>
      <parameter type-id='32d002f3'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_language_model_create_sampler' mangled-name='ggo_language_model_create_sampler' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_create_sampler'>
      <parameter type-id='32d002f3'/>
      <return type-id='e960da2b'/>
    </function-decl>
    <function-decl name='ggo_language_model_release' mangled-name='ggo_language_model_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_language_model_release'>
      <parameter type-id='32d002f3'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-session-file.c' language='LANG_C11'>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c41'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b392d'/>
    <class-decl name='_GgoLanguageModel' is-struct='yes' visibility='default' is-declaration-only='yes' id='654be04f'/>
    <function-decl name='ggo_session_save' mangled-name='ggo_session_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_save'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_session_save_async' mangled-name='ggo_session_save_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_save_async'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_session_save_finish' mangled-name='ggo_session_save_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_save_finish'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_session_load' mangled-name='ggo_session_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_load'>
      <parameter type-id='32d002f3'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='f6b33b6e'/>
    </function-decl>
    <function-decl name='ggo_session_load_async' mangled-name='ggo_session_load_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_load_async'>
      <parameter type-id='32d002f3'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_session_load_finish' mangled-name='ggo_session_load_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_load_finish'>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='f6b33b6e'/>
    </function-decl>
    <function-decl name='ggo_session_copy' mangled-name='ggo_session_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_copy'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='f6b33b6e'/>
    </function-decl>
    <function-decl name='ggo_session_copy_async' mangled-name='ggo_session_copy_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_copy_async'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_session_copy_finish' mangled-name='ggo_session_copy_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_copy_finish'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='f6b33b6e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-session-tools.c' language='LANG_C11'>
    <pointer-type-def type-id='877eda8c' size-in-bits='64' id='f2b23352'/>
    <class-decl name='_GgoTool' is-struct='yes' visibility='default' is-declaration-only='yes' id='22dd174c'/>
    <class-decl name='_GgoToolCall' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f2bd69c'/>
    <function-decl name='ggo_session_get_tools' mangled-name='ggo_session_get_tools' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_get_tools'>
      <parameter type-id='f6b33b6e'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_session_set_tools' mangled-name='ggo_session_set_tools' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_set_tools'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='f2b23352'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_session_add_tool_result' mangled-name='ggo_session_add_tool_result' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_add_tool_result'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='702241c8'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-session.c' language='LANG_C11'>
    <class-decl name='_GgoChatMessage' is-struct='yes' visibility='default' is-declaration-only='yes' id='55002eca'/>
    <class-decl name='_GgoLanguageModel' is-struct='yes' visibility='default' is-declaration-only='yes' id='654be050'/>
    <function-decl name='ggo_session_get_type' mangled-name='ggo_session_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_session_new' mangled-name='ggo_session_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_new'>
      <parameter type-id='32d002f3'/>
      <return type-id='f6b33b6e'/>
    </function-decl>
    <function-decl name='ggo_session_dup_last_reply' mangled-name='ggo_session_dup_last_reply' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_dup_last_reply'>
      <parameter type-id='f6b33b6e'/>
      <return type-id='1a41f16e'/>
    </function-decl>
    <function-decl name='ggo_session_get_messages' mangled-name='ggo_session_get_messages' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_get_messages'>
      <parameter type-id='f6b33b6e'/>
      <return type-id='1631c805'/>
    </function-decl>
    <function-decl name='ggo_session_set_messages' mangled-name='ggo_session_set_messages' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_set_messages'>
      <parameter type-id='f6b33b6e'/>
      <parameter type-id='c2c898f9'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='ggo_session_release' mangled-name='ggo_session_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_session_release'>
      <parameter type-id='f6b33b6e'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-speech-model.c' language='LANG_C11'>
    <typedef-decl name='GgoSpeechModel' type-id='087f4dfa' id='6c495f46'/>
    <typedef-decl name='GgoSpeechOptions' type-id='f0ab3e00' id='aaff9189'/>
    <typedef-decl name='GgoTranscript' type-id='04918748' id='a233faf1'/>
    <pointer-type-def type-id='6c495f46' size-in-bits='64' id='d8a6c637'/>
    <pointer-type-def type-id='aaff9189' size-in-bits='64' id='7bd0296a'/>
    <pointer-type-def type-id='a233faf1' size-in-bits='64' id='fd0bcd2c'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c42'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b392e'/>
    <class-decl name='_GgoSpeechOptions' is-struct='yes' visibility='default' is-declaration-only='yes' id='f0ab3e00'/>
    <class-decl name='_GgoTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='9a553389'/>
    <class-decl name='_GgoTranscript' is-struct='yes' visibility='default' is-declaration-only='yes' id='04918748'/>
    <class-decl name='_GgoSpeechModel' is-struct='yes' visibility='default' is-declaration-only='yes' id='087f4dfa'/>
    <function-decl name='ggo_speech_model_get_type' mangled-name='ggo_speech_model_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_model_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_speech_model_load' mangled-name='ggo_speech_model_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_model_load'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='d8a6c637'/>
    </function-decl>
    <function-decl name='ggo_speech_model_load_async' mangled-name='ggo_speech_model_load_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_model_load_async'>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_speech_model_load_finish' mangled-name='ggo_speech_model_load_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_model_load_finish'>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='d8a6c637'/>
    </function-decl>
    <function-decl name='ggo_speech_model_get_languages' mangled-name='ggo_speech_model_get_languages' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_model_get_languages'>
      <parameter type-id='d8a6c637'/>
      <return type-id='13956559'/>
    </function-decl>
    <function-decl name='ggo_speech_model_release' mangled-name='ggo_speech_model_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_model_release'>
      <parameter type-id='d8a6c637'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_speech_model_transcribe' mangled-name='ggo_speech_model_transcribe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_model_transcribe'>
      <parameter type-id='d8a6c637'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='7bd0296a'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='fd0bcd2c'/>
    </function-decl>
    <function-decl name='ggo_speech_model_transcribe_async' mangled-name='ggo_speech_model_transcribe_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_model_transcribe_async'>
      <parameter type-id='d8a6c637'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='7bd0296a'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_speech_model_transcribe_finish' mangled-name='ggo_speech_model_transcribe_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_model_transcribe_finish'>
      <parameter type-id='d8a6c637'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='fd0bcd2c'/>
    </function-decl>
    <function-decl name='ggo_speech_model_transcribe_file' mangled-name='ggo_speech_model_transcribe_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_model_transcribe_file'>
      <parameter type-id='d8a6c637'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='7bd0296a'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='fd0bcd2c'/>
    </function-decl>
    <function-decl name='ggo_speech_model_transcribe_file_async' mangled-name='ggo_speech_model_transcribe_file_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_model_transcribe_file_async'>
      <parameter type-id='d8a6c637'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='7bd0296a'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ggo_speech_model_transcribe_file_finish' mangled-name='ggo_speech_model_transcribe_file_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_model_transcribe_file_finish'>
      <parameter type-id='d8a6c637'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='fd0bcd2c'/>
    </function-decl>
    <function-decl name='ggo_speech_model_build_logits' mangled-name='ggo_speech_model_build_logits' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_speech_model_build_logits'>
      <parameter type-id='d8a6c637'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='99b67505'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99b67505'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ggo-enum-types.c' language='LANG_C11'>
    <typedef-decl name='GType' type-id='8e405c40' id='1d1f8f59'/>
    <typedef-decl name='gsize' type-id='f0981eec' id='8e405c40'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <function-decl name='ggo_data_type_get_type' mangled-name='ggo_data_type_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_data_type_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_error_get_type' mangled-name='ggo_error_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_error_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_pad_mode_get_type' mangled-name='ggo_pad_mode_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_pad_mode_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_scatter_mode_get_type' mangled-name='ggo_scatter_mode_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_scatter_mode_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_cumsum_flags_get_type' mangled-name='ggo_cumsum_flags_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_cumsum_flags_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_rope_pairing_get_type' mangled-name='ggo_rope_pairing_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_rope_pairing_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_resize_filter_get_type' mangled-name='ggo_resize_filter_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_resize_filter_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_resize_coordinates_get_type' mangled-name='ggo_resize_coordinates_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_resize_coordinates_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_device_kind_get_type' mangled-name='ggo_device_kind_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_device_kind_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_weight_file_flags_get_type' mangled-name='ggo_weight_file_flags_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_file_flags_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_weight_format_get_type' mangled-name='ggo_weight_format_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_format_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_metadata_type_get_type' mangled-name='ggo_metadata_type_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_metadata_type_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_weight_mix_get_type' mangled-name='ggo_weight_mix_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_weight_mix_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_finish_reason_get_type' mangled-name='ggo_finish_reason_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_finish_reason_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_model_kind_get_type' mangled-name='ggo_model_kind_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_model_kind_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_grammar_format_get_type' mangled-name='ggo_grammar_format_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_grammar_format_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_text_unit_get_type' mangled-name='ggo_text_unit_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_text_unit_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_encode_flags_get_type' mangled-name='ggo_encode_flags_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_encode_flags_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='ggo_decode_flags_get_type' mangled-name='ggo_decode_flags_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ggo_decode_flags_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
