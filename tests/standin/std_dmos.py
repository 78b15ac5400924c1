"""The `std__` objects, with the field names of Salesforce's Data 360 DMO and Mapping Guide.

Nothing here is derived from our catalog, so a wrong name there fails a test. Each entry reads
`column=Field`: the rows' `column` is served as `std__Field__c`. A bare `Field` is served empty.
"""

_SYSTEM = "data_source=DataSourceId cdp_sys_record_currency"
_SOURCE = f"""{_SYSTEM} data_source_object=DataSourceObjectId org_id=ExternalSourceId
    internal_organization=InternalOrganizationId"""
_OWNER = "owner_id=SessionOwnerId owner_object=SessionOwnerObject individual_id=IndividualId"
_PERIOD = "started_at=StartTimestamp ended_at=EndTimestamp"
_AUDIT = """logged_at=CreatedDate cloud=BillToCloudIdentifier org_id=ExternalSourceId DataSourceId
    DataSourceObjectId ExternalRecordId InternalOrganizationId cdp_sys_record_currency"""

STD_DMOS = {
    "sessions": (
        "std__AiAgentSessionDmo__dlm",
        f"""session_id=Id channel=AiAgentChannelType end_type=AiAgentSessionEndType
        previous_session_id=PreviousSessionId messaging_session_id=RelatedMessagingSessionId
        voice_call_id=RelatedVoiceCallId variables=VariableText ConversationId OwnerUserId
        {_PERIOD} {_OWNER} {_SOURCE}""",
    ),
    "participants": (
        "std__AiAgentSessionParticipantDmo__dlm",
        f"""participant_id=Id agent_name=AiAgentApiName session_id=AiAgentSessionId
        role=AiAgentSessionParticipantRole agent_template=AiAgentTemplateApiName
        agent_type=AiAgentType agent_version=AiAgentVersionApiName individual_id=IndividualId
        attributes=ParticipantAttributeText actor_id=ParticipantId actor_object=ParticipantObject
        ConversationId ParticipantUserId {_PERIOD} {_SOURCE}""",
    ),
    "interactions": (
        "std__AiAgentInteractionDmo__dlm",
        f"""interaction_id=Id interaction_type=AiAgentInteractionType session_id=AiAgentSessionId
        attributes=AttributeText previous_interaction_id=PrevInteractionId topic=TopicApiName
        trace_id=TelemetryTraceId span_id=TelemetryTraceSpanId {_PERIOD} {_OWNER} {_SOURCE}""",
    ),
    "messages": (
        "std__AiAgentInteractionMessageDmo__dlm",
        f"""message_id=Id interaction_id=AiAgentInteractionId session_id=AiAgentSessionId
        message_type=AiAgentInteractionMessageType content_type=AiAgentInteractionMsgContentType
        participant_id=AiAgentSessionParticipantId content=ContentText modality=Modality
        ended_at=MessageEndTimestamp sent_at=MessageSentTimestamp started_at=MessageStartTimestamp
        parent_message_id=ParentMessageId ConversationId ParticipantUserId {_OWNER} {_SOURCE}""",
    ),
    "steps": (
        "std__AiAgentInteractionStepDmo__dlm",
        f"""step_id=Id interaction_id=AiAgentInteractionId step_type=AiAgentInteractionStepType
        step_name=NameInterfaceField attributes=AttributeText error=ErrorMessageText
        request_id=GenAiGatewayRequestId response_id=GenAiGatewayResponseId
        generation_id=GenerationId input=InputValueText output=OutputValueText
        variables_after=PostStepVariableText variables_before=PreStepVariableText
        previous_step_id=PrevStepId span_id=TelemetryTraceSpanId ConversationId
        ParticipantIndividualId ParticipantUserId SessionId {_PERIOD} {_SOURCE}""",
    ),
    "requests": (
        "std__GenAiGatewayRequestDmo__dlm",
        f"""request_id=Id feature=AiApplicationFeatureName app_type=AiApplicationName
        model=AiModelName planner_id=AiPlannerIdentifier prompt_template=AiPromptTemplateName
        prompt_version=AiPromptVersionName provider=AiProviderName user_id=CreatedById
        bot_version_id=BotVersionIdentifier completion_tokens=CompletionTokenCount
        generation_count=ExpectedGenerationCount session_id=FeatureSessionIdentifier
        frequency_penalty=FrequencyPenaltyNumber group_id=GenerationGroupIdentifier
        temperature=GenerationResponseVarianceNumber stop_sequences=GenerationStoppingStringText
        scores_input=IsInputSafetyScoringEnabled scores_output=IsOutputSafetyScoringEnabled
        masks_pii=IsPiiMaskingEnabled masked_prompt=MaskedPromptText parameters=ModelParametersText
        presence_penalty=PresencePenaltyNumber prompt=PromptText prompt_tokens=PromptTokenCount
        total_tokens=TotalTokenCount ParentAiGatewayRequestId {_AUDIT}""",
    ),
    "responses": (
        "std__GenAiGatewayResponseDmo__dlm",
        f"response_id=Id request_id=AiGatewayRequestId parameters=ResponseParametersText {_AUDIT}",
    ),
    "content_qualities": (
        "std__GenAiContentQualityDmo__dlm",
        f"""quality_id=Id feature=AiApplicationFeatureName content_type=ContentTypeId
        is_toxic=IsToxicityDetected parent_id=SourceReferenceObject SourceReferenceId {_AUDIT}""",
    ),
    "content_categories": (
        "std__GenAiContentQualityCategoryDmo__dlm",
        f"""category_id=Id parent_id=AiContentQualityId category=CategoryTypeId
        value=CategoryValueNumber detector=DetectionTypeId {_AUDIT}""",
    ),
    "feedback": (
        "std__GenAiFeedbackDmo__dlm",
        f"""feedback_id=Id feature=AiApplicationFeatureName update_id=AiApplicationId
        app_type=AiApplicationName user_id=CreatedById action=FeedbackActionId rating=FeedbackTypeId
        feedback_source=FeedbackSourceId group_id=GenerationGroupIdentifier
        generation_id=RelatedAiResponseGenerationId RelatedAiResponseGenerationObject {_AUDIT}""",
    ),
    "usage": (
        "std__AiAgentGenerativeAiUsageDmo__dlm",
        f"""usage_id=Id agent_name=AgentDeveloperName interaction_id=AiAgentInteractionId
        session_id=AiAgentSessionId tool_name=AiAgentToolName model=GenAiGatewayModelName
        is_billable=IsBillableIndicator is_metered=IsMeteredIndicator used_at=Timestamp
        skip_reason=MeteringSkipReasonCode completion_tokens=PromptCompletionTokenCount
        prompt_tokens=PromptInputTokenCount total_tokens=PromptTotalTokenCount
        prompt_template=PromptTemplateDeveloperName unit_type=UnitTypeCode quantity=UsageQuantity
        usage_type=UsageTypeCode AgentIdentifier AgentTypeCode AiAgentToolIdentifier
        AiAgentToolInvTargetCode DataSourceObjectId FeatureDescriptorName GenAiGatewayFeatureName
        InfraTenantIdentifier InternalOrganizationId ModelClassType ModelProviderModelName
        ModelProviderName PromptTemplateIdentifier RequestIdentifier TelemetryTraceIdentifier
        TelemetryTraceSpanId TierQualifierType UserContext UserId {_SYSTEM}""",
    ),
    "moments": (
        "std__AiAgentMomentDmo__dlm",
        f"""moment_id=Id agent_name=AiAgentApiName session_id=AiAgentSessionId
        agent_version=AiAgentVersionApiName request_summary=RequestSummaryText
        response_summary=ResponseSummaryText {_PERIOD} {_SOURCE}""",
    ),
    "tag_definitions": (
        "std__AiAgentTagDefinitionDmo__dlm",
        f"""definition_id=Id created_at=CreatedDate data_type=DataType status=Status
        developer_name=DeveloperName display_name=NameInterfaceField tag_identifier=TagIdentifier
        source_reference=SourceTagReferenceName Description EngineType InputScope
        source_type=SourceType VersionNumber {_SOURCE}""",
    ),
    "tags": (
        "std__AiAgentTagDmo__dlm",
        f"""tag_id=Id definition_id=AiAgentTagDefinitionId created_at=CreatedDate value=Value
        is_active=IsActive is_fallback=IsFallback Description OrderNumber {_SOURCE}""",
    ),
    "tag_associations": (
        "std__AiAgentTagAssociationDmo__dlm",
        f"""association_id=Id interaction_id=AiAgentInteractionId moment_id=AiAgentMomentId
        session_id=AiAgentSessionId definition_association_id=AiAgentTagDefinitionAssociationId
        tag_id=AiAgentTagId reason=AssociationReasonText created_at=CreatedDate is_passed=IsPassed
        {_SOURCE}""",
    ),
    "retrievals": (
        "std__AiRetrieverQualityMetricDmo__dlm",
        f"""retrieval_id=Id request_id=AiGatewayRequestId retriever=RetrieverApiName
        faithfulness=FaithfulnessRelevancyScoreNumber answer_relevance=AnswerRelevancyScoreNumber
        context_precision=ContextPrecisionScoreNumber question=UserUtteranceText
        answer=AgentGeneratedResponseText scored_at=MetricCreatedTimestamp AiRetrieverRequestId
        CreatedById CreatedDate DataSourceObjectId ExternalRecordId ExternalSourceId
        InternalOrganizationId LastModifiedById LastModifiedDate LastProcessedReqTimestamp
        RetrievedContextIdListText RetrieverTraceId RetrieverTraceSpanId SourceDocumentIdListText
        SystemModstamp {_SYSTEM}""",
    ),
}
