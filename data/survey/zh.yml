# The words of the questionnaire (model-written). The questions themselves are in study.yml.
title: 阅读小故事
consent: |-
  [FILL IN 请填写：研究者及研究目的；所需时间；报酬；风险；保存哪些数据及保存期限；自愿参加及退出方式；伦理审批；联系方式。]
consent_question: 您是否同意参加？
agree: 我同意
decline: 我不同意
declined: 谢谢！没有保存任何信息。
instructions: 每个故事都以一句话结尾。说这句话的人是说话人，这句话的对象是听话人。“事情”指这句话所谈论的事。请阅读每个故事并回答所有问题。答案没有对错之分。
general_instructions: 您将读到一些小故事，每页一个。请仔细阅读每个故事，并回答关于它的所有问题。作答后不能返回上一页。
practice_first: 开始时先有练习，练习不计入结果。
practice: 练习
reread: 作答说明
no_yes: [否, 是]
slider: 请点按横线，或使用方向键
ends: [肯定不是, 肯定是]
validation_instructions: 请阅读每个故事，并评价事情的结果有多好。请忽略结尾的那句话。
valence: 事情的结果有多好？
valence_ends: [非常差, 非常好]
attention: 为表明您在认真阅读，请选择 {n}。
age: 您的年龄？（选填）
gender: 您的性别？（选填）
genders: {female: 女, male: 男, other: 其他}
next: 下一页
finish: 完成
unanswered: 请回答所有问题。
not_a_number: 请填写数字，例如 12 或 2.5。
not_an_age: 请填写整数年龄，或者留空。
waiting: 请稍候……
not_saved: 您的回答未能保存。请重试。
not_confirmed: 没有收到回应，您的回答可能尚未保存。请检查网络后重试。
already_saved: 上一页您最初提交的回答其实已经保存，并以此为准；之后的修改没有保存。
thanks: 谢谢！您的回答已保存。
hand_in: 谢谢！请下载您的回答，并把文件交给研究者。
download: 下载我的回答
again: 下一位参与者
again_question: 本设备上的问卷尚未完成，之后将无法继续。要换下一位参与者吗？
finished_here: 已有人在本设备上完成了问卷。
that_was_me: 是我本人
position: 第 {n} 个，共 {total} 个
# Stopping, and coming back.
stop: 停止作答
under_way: 此问卷尚未完成：共 {total} 个故事，已回答 {n} 个。
go_on: 继续我的作答
withdraw: 撤回同意并退出
withdraw_question: 确定退出吗？已作出的回答将被删除。
not_withdrawn: 未能确认您已退出。请检查网络后重试。
withdrawal_waits: 上一位参与者的退出请求尚未送达。下次有人在本设备上开始作答时会再次发送。
finished_before: 您已完成问卷，因此无法在此撤回回答。如需删除，请把以下代码交给研究者：
not_in_log: 没有找到您的回答，因此这里没有可删除的内容。如果您此前并未退出，请联系研究者删除，并提供以下代码：
not_found: 没有找到您之前的回答。如果您并未撤回，这是我们的问题。请不要关闭本页，联系研究者后重试。
begin_anew: 从头重新开始
withdrawn: 谢谢！您不参加本研究，您的任何回答都不会被使用。
no_connection: 无法连接到问卷。请检查网络后重试。
retry: 重试
# The way back to Prolific, or to another recruiter.
completion_code: 您的完成码：
completion_link: 完成本研究
copy_code: 请先复制以下完成码，再点击下方按钮提交您的回答。
decline_link: 离开本研究
return_submission: 如果您来自 Prolific，请在该平台退回（Return）本次任务。
# The offline page.
kept: 研究者专用：本设备保存的作答（{n}）
download_all: 全部下载
erase: 全部清除
erase_question: 要从本设备清除这些回答吗？请先打开下载的文件确认。
